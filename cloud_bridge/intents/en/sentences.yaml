# The exact sentences that the glasses understand, in hassil's template language:
# (a|b) is a choice, [a] is optional, <a> is a rule from below, and {any} is any words.
# Write in lower case without punctuation. Words such as "please" are taken off before matching.
# An intent is named KIND.NAME; words after that only tell two entries apart.
# Where two match, the one that stands first wins.
language: en

lists:
  any: {wildcard: true}
  more: {wildcard: true}
  length: {wildcard: true}
  place: {wildcard: true}
  named: {wildcard: true}  # its words are kept with the intent

# Each clause of a turn is tried against these.
privacy:
  privacy.status:
    - (is|are) (<camera>|you) [still] (on|off|paused|recording|watching|filming) [me] [right now|at the moment]
  privacy.watch first:
    - (end|exit|leave|stop|turn off|switch off) (privacy|private) mode
    - (privacy|private) mode off
  privacy.pause:
    - "[{any} ]stop (looking|watching) for (<a_while>|{place} (seconds|minutes|hours|hour))[ {more}]"
  # These only sound like privacy.
  ask.other:
    - "[{any} ]stop (looking [out]|watching [out]|searching) for {more}"
    - "[{any} ]stop looking (at (the|that|my) {more}|up {more}|it up)"
    - "[{any} ](don't|do not|never|didn't|no need to) (stop|pause|turn|switch|delete|erase|forget|wipe) {more}"
    - "[{any} ]camera (on|of|in) (my|this|that|the) (phone|laptop|tablet|computer|doorbell)[ {more}]"
    - "[{any} ](the|a) (stop|pause) (recording|camera) (button|icon|key)[ {more}]"
    - "[{any} ]camera (flash|light|app)[ {more}]"
    - "[{any} ]no (photos|photography|pictures|cameras|filming|recording) (sign|notice)[ {more}]"
  privacy.erase:
    - "[{any} ]<erase> [<what_was_seen>] [from|in|of|for|over|during|about] [the|those|these|that] (last|past|previous) {length}"
    - "[{any} ](take|strike) the (last|past) {length} (off|from) the record"
  privacy.erase without a length:
    - "[{any} ]<erase> <what_was_seen> [from|in|of|during] (today|this morning|this afternoon|this evening|tonight|yesterday|last night|earlier)[ {more}]"
    - "[{any} ]<erase> [all of] (today|this morning|this afternoon|this evening|yesterday|last night)"
    - "[{any} ]<erase> (what|whatever|everything|anything|all) [that] you ['ve|have] [just] (saw|seen|heard|recorded|filmed|captured)[ {more}]"
    - "[{any} ]<erase> [all|all of] [that|this|the|those|these|my|your] [last] <footage>"
    - "[{any} ]<erase> (everything|it all|all of (it|that))"
    - "[{any} ]you (didn't|did not|never|shouldn't have) (see|saw|seen|record|recorded) (that|this|anything)"
    - "[{any} ]unsee[ {more}]"
  privacy.pause again:
    - "[{any} ](stop|pause|quit|cease|end|halt|suspend|no more) [the|your|all] <watching>[ {more}]"
    - "[{any} ](stopwatching|privacy mode|private mode|go private|go dark|go blind|look away|eyes (off|shut|closed)|no peeking|off the record)[ {more}]"
    - "[{any} ](stop|pause|disable|kill|cut|cover|mute|deactivate|suspend|close|shut) <camera>[ {more}]"
    - "[{any} ]<switch> (off|down) (<camera>|[the] (recording|filming))[ {more}]"
    - "[{any} ](<camera>|recording|filming) off[ {more}]"
    - "[{any} ](don't|do not|never|mustn't|must not|shouldn't|should not|better not) [you] [be] (record|film|watch|look|peek|capture|photograph|recording|filming|watching|looking|see) [at] [this|that|me|us|her|him|them|any of this|anything] [bit|part|here|in here] [for <a_while>]"
    - "[{any} ](don't|do not) (record|film|photograph|take [any] (photos|pictures))[ {more}]"
    - "[{any} ](don't|do not) want (you|this|that|it|me|to) [to] [be] (record|film|see|watch|recording|filming|seeing|watching|recorded|filmed|on camera)[ {more}]"
    - "[{any} ]no (photos|photography|pictures|cameras|filming|recording|video) [allowed|here|in here]"
    - "[{any} ](close|shut|avert|cover) your eyes[ {more}]"
    - "[{any} ](need|want|like|give (me|us)) [some|a (bit|moment|minute) of|a little|my] privacy[ {more}]"
    - (this is|it's|that's) (private|confidential|personal)
  privacy.watch:
    - "[{any} ](start|resume|restart|continue|carry on|go back to|unpause) [the] (watching|recording|filming|looking|<camera>) [again]"
    - "[{any} ]<switch> [back] on <camera> [again]"
    - "[{any} ]<camera> [back] on [again]"
    - "[{any} ](you (can|may)|it's (ok|okay|fine|safe) to) (look|watch|record|film|open your eyes) (again|now)"
    - you (can|may) (look|watch|record|film)
    - open your eyes
    - (enable|re enable|reenable|activate|wake [up]|unmute) <camera> [up] [again]
    - start <camera> [back] up
    - "[keep] (record|recording|watch|watching|film|filming) again"
    - keep [on] (recording|watching|filming)

# These must be the whole turn.
whole:
  privacy.watch:
    - (unpause|un pause|resume|eyes (on|open))
    - <switch> [yourself] back on
  command.stop:
    - stop [it|that|talking|reading|speaking|working]
    - stop (looking|searching) for (it|them|that|(my|the|a|an) {named})
    - "[be] quiet"
    - shut up
    - hush
    - cancel [that|it]
    - (don't|do not) (shut down|power (off|down))
    - (cancel|stop) [the] (shutdown|shut down|shutting down)
    - stay on
    - never mind
    - nevermind
    - forget it
    - "[that's] enough"
  command.dismiss:
    - (thanks|thank you|cheers) [very much|a lot|so much]
    - (ok|okay|that's all|got it|no thanks|no thank you)
  command.do_not_disturb:
    - "[turn on|switch on|enable|start|set|activate|go into|go on] <undisturbed> [on] [for {any}|until {any}]"
    - (turn|switch|put) <undisturbed> on
    - (don't|do not) (disturb|interrupt|bother) me [for {any}|until {any}]
    - (no|no more|mute|silence|pause|hold|stop|turn off|switch off) [the|my|all] <announcements>
  command.allow_announcements:
    - (turn off|switch off|disable|stop|end|cancel|leave|exit|deactivate) <undisturbed>
    - "[turn|switch] <undisturbed> off"
    - (allow|resume|unmute|enable|turn on|switch on) [the|my|all] <announcements>
    - you (can|may) (disturb|interrupt) me
  reminder.list_watches:
    - what (are you|am i having you) [still] (watching [out]|looking [out]|keeping an eye out) for [right|at the moment]
    - are you [still] (watching [out]|looking out|keeping an eye out) for {any}
    - (list|show [me]|read [me]|tell me|what are) [all] [my|the|your] [standing] watches
    - (what|which) watches (do i have|are [there] [set|active]|have i got)
    - do i have any watches
  reminder.cancel_all_watches:
    - (cancel|stop|delete|remove|clear|end) [all|all of] [my|the|your] [standing] watches
    - stop (watching [out]|looking [out]) for (everything|anything|things)
  reminder.cancel_latest_watch:
    - cancel [my|the|your|that] [last] [standing] watch
    - stop (watching [out]|looking out) for (it|them|that)
  reminder.cancel_watch:
    - "[you can] stop (watching [out]|looking out|keeping an eye out) for {named}"
    - (you don't need to|you needn't|no need to|don't) (watch [out]|look out|keep an eye out) for {named}
    - (cancel|stop|delete|remove|end) [my|the|your|that] watch (for|on) {named}
    - cancel (my|the) {named} watch
  reminder.request:
    - how (long|much time|much longer|many minutes) [is|is there|do i have|have i got] (left|remaining|to go)
    - how much longer
    - how long's left
    - snooze [it|that] [[for] {any}]
    - <reminder_acknowledge>
    - stop reminding me[ {any}]
    - (start|set|stop) [a|the|my] <refuse_stopwatch>
  reminder.undisturbed_status:
    - is <undisturbed> [still] (on|off)
  home.request:
    - (ask|tell) home assistant [to] {named}
    - (lock|unlock|arm|disarm) (the|my|all) {any}
    - (pause|stop|resume|skip|mute|unmute) (the|this|my) (music|song|track|radio|tv|television|podcast|playlist)
    - (set|turn on|turn off|switch on|switch off) (the|my) (alarm system|(house|burglar|security|intruder) alarm)
  command.repeat:
    - repeat [that|it|yourself|the [last] answer]
    - say [that|it] again
    - what did you [just] say
    - (pardon|come again|one more time)
  command.louder:
    - "[<speak>] louder"
    - (speak|volume) up
    - turn (it|the volume|yourself) up
    - (turn up|increase|raise) [the|your] volume
    - "[you're|it's|that's] too (quiet|soft)"
  command.quieter:
    - "[<speak>] (quieter|softer|more (quietly|softly))"
    - volume down
    - turn (it|the volume|yourself) down
    - (turn down|decrease|lower|reduce) [the|your] (volume|voice)
    - "[you're|it's|that's] too loud"
  command.slower:
    - "[<speak>] (slower|[more] slowly)"
    - slow down
    - "[you|you're|it's|that's] [talk|speak|talking|speaking|going] too (fast|quickly)"
  command.faster:
    - "[<speak>] (faster|quicker|more quickly)"
    - speed [it] up
    - "[you|you're|it's|that's] [talk|speak|talking|speaking|going] too (slow|slowly)"
  command.usage:
    - how much [mobile|cellular] data (have|did) (i|you|we) (use|used) [today] [so far] [today]
    - how much [mobile|cellular] data (is|do i have|have i [got]) left [today|this month] [so far]
    - "[what's my|what is my] data usage"
  command.join_wifi:
    - (join|connect [me|yourself|us] to|connect|get on|get onto|log on to|log onto|log in to|log into|switch to|set up|add) [the|this|that|a|my|our|their] [new|different|other|guest] <wifi> [here]
    - (join|connect to|switch to|add) (another|a new|a different|this|the) (<wifi>|network)
    - (scan|look for|use) [the|this|that|a|my] <wifi> [qr|q r] code
    - (join|connect [to]) [the|this] (<wifi>|network) (with|from|using|by) [the|this|a] [qr|q r] code
  command.battery:
    - how much (battery|charge|power) [life|power] (is|is there|do <we> have|have <we> [got]) (left|remaining)
    - how much (battery|charge) [life|power] [left|do <we> have|have <we> got]
    - "[what's|what is|check|tell me] [the|my|your] battery (level|status|percentage|life|charge)"
    - (how's|how is|check) (the|my|your) battery [doing]
    - (what's|what is) (the|my|your) battery at
    - is (the|your) battery (low|charging|full|running (low|out))
    - how long (will|until) (the|your) battery (last|runs out|dies)
    - are you charging
    - battery
  # Only these exact words shut down. Looser ones, such as "switch yourself off", pause the camera.
  command.shut_down:
    - (shut down|shutdown|power (off|down)) [<glasses>]
    - (shut|power) (yourself|<glasses>) down
    - (turn|switch|shut) (off <glasses>|<glasses> off)
  files.undo:
    - "[that's wrong] (undo|un do|revert) [that|it|this] [[last] (change|one|edit)] [too|as well]"
    - take (that|it) back [too|as well]
    - and do that
  files.undo_last:
    - "[that's wrong] (undo|un do|revert) ([the|my|your] last [{any}]|what you [just] did)"
  clock.time:
    - what time is it [right] [in {place}]
    - (what's|what is|tell me|give me|do you (have|know)|have you got) the [current] time [right] [in {place}]
    - (tell me|do you know) what time it is [in {place}]
    - "[the] time"
  clock.date:
    - what (day|date|month|year|day of the week) is (it|today|it today) [in {place}]
    - (what's|what is|tell me|give me|do you know) (the|today's) (date|day) [today] [in {place}]
    - (what's|what is) today
  # These only sound like a reminder or an order to the house.
  ask.other:
    - (guide|lead|steer|take|bring|walk|talk|point|direct) (me|my hand) [over] (to|towards|toward|at) (my|the|a|an) {any}
    - count (the|these|those|my|how many) {any}

# These must be the whole turn too, and count only if it has nothing that is `not_of_the_home`.
switches:
  home.request:
    - (turn|switch) (on|off) (the|my|all) {any}
    - (turn|switch) (the|my|all) {any} (on|off)

# These are tried wherever a request may begin: at each clause, and after "read this and".
requests:
  ask.recall:
    - remind me (where|what|who|which|how) {any}
  reminder.request:
    - remind me (to|at|in|on|about|that|tomorrow|tonight|when|every|later|again) {any}
    - (set|start|cancel|stop|delete|erase|remove|add|create|make|change|move|skip|snooze|delay|postpone|extend) [me] [{any} ](timer|timers|alarm|alarms|reminder|reminders)[ {more}]
    - wake me[ {any}]
    - (nudge|ping|buzz|bug|prod) me (to|at|in|on|about|tomorrow|tonight|every) {any}
    - "[{any} ]remind me (to|about|that) {more}"
    - don't let me forget {any}
  # These only sound like work on files.
  ask.other:
    - add (up[ {any}]|{any} (up|together|for me))
    - add [{any} ](plus|percent|tip|prices|numbers|amounts)[ {more}]
    - log (in|out|on|off)[ {any}]
    - correct me[ {any}]
    - (delete|archive) (that|this|the|my) [{any} ](email|emails|event|appointment|meeting)
  files.change:
    - <alter> [{any} ]<files>[ {more}]
    - <alter> [{any} ](saved|logged|last) (receipt|card|contact|note|item|entry)[ {more}]
    - take [{any} ](off|out) [of] <files>[ {more}]
    - (cross|tick) [{any} ]off[ {more}]
    - check off {any}
  files.add:
    - <put> [{any} ](to|on|onto|in|into) <files>[ {more}]
    - (jot|note|write) [{any} ]down[ {more}]
    - (log|add) {any}
    - (save|record|file|store|note) (this|that|these|those|it|them|his|her|their|my)[ {any}]
    - (save|record) the [{any} ](receipt|card|number|address|date|recipe|details|reading)[ {more}]
    - (make|take|start|create|write) [me] (a|an) [{any} ](note|list|file|log)[ {more}]
  # A list on paper is for the camera.
  ask.printed:
    - "[{any} ](this|that) [shopping|grocery|to do|packing] list[ {more}]"
    - "{any} on (this|that|the) (paper|page|note|wall|fridge|board|door|screen)[ {more}]"
  files.read:
    - "[{any} ]<my_files>[ {more}]"
    - "{any} on the list"
    - "[{any} ](i|we|you) [have] (saved|logged|noted|wrote down|written down)[ {more}]"
    - "[{any} ]did (i|we|you) (save|log|note)[ {more}]"
    - how much (have|did) (i|we) (spend|spent)[ {any}]

# Moves in a long reading, which must be the whole turn. Each is of the kind "ask".
moves:
  ask.continue:
    - (continue|go on|carry on|keep going|read on|proceed) [reading] [it|the rest|from there|with (it|that|the rest)]
    - go ahead with the rest
    - (continue|carry on|resume|pick up) [reading] [from] where you (left off|stopped|were)
    - (keep [on]|resume|finish) reading [it|that|the rest]
    - "[read [me]|go [on] to|move [on] to|skip to|on to|what's|give me|[i'm] ready for] [the] next (<part>|one)"
    - "[read [me]|tell me|give me|what's] the rest [of it]"
    - "[read [me]|tell me] [some] more"
    - (next|what's next|what comes next|then what|is there [any] more|what else does it say|move on)
  ask.back:
    - "[hang on|hold on] [go|skip|move|jump|step|take me] back [up] [(a|one) [<part>|step]|to the ((last|previous) <part>|<part> before)]"
    - "[read [me]|go to] [the] previous [<part>|one]"
    - (read [me]|reread|re read) (the last|that [last]) <part> again
    - "[read [me]] the (<part>|one) before [that|this]"
    - rewind
  ask.restart:
    - (start|begin) [reading] [it] (again|over [again]|all over [again])
    - "[(start|begin|read|take) [reading] [it|that] [all] [over] [again]] from the <top>"
    - "[go|jump|skip|rewind|take me] [back] to the <top>"
    - (start|begin) [again] at the <top>
    - restart [the] reading
    - read (it all|all of (it|that)|the whole thing) again
  ask.spell:
    - spell {any}
    - spell
    - how (do|would) (you|i|they) spell {any}
    - how (is|are|was) {any} (spelled|spelt)
    - how's {any} (spelled|spelt)
    - "[what's|what is|give me] the spelling [of {any}]"

# What a question is about. These must be the whole question, without the likes of "can you tell me".
topics:
  ask.code:
    - "[scan|read|check|what's in|what is in|what's|what is] [<this>] <code>[ {more}]"
    - what does <this> <code> (say|contain|link to)
  ask.product:
    - (what|which) product (is <it>|<it> is)
    - (what's|what is|identify|scan) <this> product
  ask.read:
    - read [me] [out] [<it>|everything|[all] <this> <print>] [to me|out [loud]|aloud]
    - what (does|do|did) (<it>|<this> [{any} ]<print>) (say|read)
    - what (<it>|<this> <print>) (says|say|said)
    - (what's|what is|what was) (written|printed) (here|there|on <it>|on <this> <print>)
    - (what's|what is) on <this> (screen|label|page|sign)
  ask.text:
    - (what's|what is|what was) the (total|price|(expiry|expiration|use by|best before|due) date|(serial|model|phone|account) number|dose|dosage) [on <it>|on <this> <print>]
    - when (does|do) <it> expire
    - how much (is <it>|does <it> cost)
  ask.identify:
    - (what's|what is|what are|identify) <it> [thing|item|object]
    - what <it> (is|are)
    - (what's|what is) in <this> (can|tin|jar|bottle|packet|package|box|carton)
    - what (flavour|flavor|brand|kind) (is <it>|are <it>|<it> is)
  ask.guide:
    - help me [to] (find|locate|look for|reach) (my|our) {any}
    - (guide|lead|steer) me (to|towards|toward) (my|the|a|an) {any}
  ask.find:
    - where (did|have) (i|we) [last] (leave|left|put|set down|see|drop) {any}
    - (have you seen|did you see|where's|where is|where are|find|locate) (my|our) {any}
  ask.scene:
    - (what's|what is) (in front of|ahead of|around) me
    - what (am i|i'm|i am) (looking at|doing|holding)
    - what [do|can] you see
    - describe [<it>|<this> (scene|room|picture|view)|what you see|my surroundings]
    - what (colour|color|colours|colors) (is|are|was|were) (<it>|(this|that|these|those|my) {any})
    - (what|which) room (is this|am i in)
    - where am i
  ask.summary:
    - what (did i (do|get up to)|have i (done|been (doing|up to))|was i (doing|up to)|i (did|have done)) <period>
    - where (have i been|did i go|was i) <period>
    - (summarise|summarize|sum up|recap|review|describe|go over|tell me about|about|how was) (my|the) (day|morning|afternoon|evening) [so far|<period>]
    - (summarise|summarize|sum up|recap) <period>
    - "[give me|what's] (a|the|my) (summary|recap|rundown) of ((my|the) (day|morning|afternoon|evening)|<period>)"
  ask.count:
    - how many {any} (can|do) you see

# Rules that the sentences above use.
rules:
  it: (this|that|it|these|those|they|them)
  this: (this|that|the|these|those|my)
  print: (text|writing|label|sign|letter|page|screen|note|card|receipt|menu|document|notice|paper|display)
  code: (barcode|barcodes|bar code|qr [code]|q r code|upc [code])
  part: (part|bit|section|paragraph|line|sentence|piece)
  top: "[very] (top|start|beginning)"
  a_while: (a (while|bit|moment|minute|second|sec|few minutes)|now|the (moment|time being|next|rest)|an hour)
  camera: "[the|your|my|that|this] (camera|cameras|cam|lens)"
  watching: (watching|looking|recording|filming|capturing|videoing|spying|taking (photos|pictures|video))
  we: (i|you|we)
  period: ([so far] today [so far]|all day|yesterday [morning|afternoon|evening]|this (morning|afternoon|evening)|last night|(on|last) <weekday>)
  weekday: (monday|tuesday|wednesday|thursday|friday|saturday|sunday)
  undisturbed: (do not disturb|don't disturb) [mode]
  announcements: (announcements|notifications|interruptions)
  glasses: (the|my) glasses
  switch: (turn|switch|shut|put|power)
  erase: (forget|forgot|erase|delete|wipe|remove|scrub|discard|purge|clear|get rid of|throw away|bin|scrap|ditch|trash|destroy|nuke)
  footage: (footage|video|videos|recording|recordings|photo|photos|picture|pictures|images|frames)
  what_was_seen: (about|everything|anything|[all] [the|my|your] <footage>|(what|whatever|everything|anything) you (saw|heard|recorded|filmed))
  wifi: (wifi|wi fi|wireless) [network|connection]
  speak: "[speak|talk|be|go|read] [a bit|a little|even|much]"
  alter: (remove|delete|erase|clear|empty|cross|tick|strike|scratch|mark|change|edit|update|correct|fix|replace|rename|move|sort|tidy|clean|merge)
  put: (add|put|stick|copy|write|enter|append|record|keep|store|file|save|log)
  my_files: ((my|our) [{place} ](list|lists|notes|log|spreadsheet|files|workspace|receipts|expenses|contacts|address book|to do|to dos)|(shopping|grocery|to do|todo|packing) list)
  files: (<my_files>|the [{place} ](list|log|spreadsheet|file)|my [{place} ](note|file|diary|journal)|md|csv)

# Short phrases, which the code looks for at the start or the end of some words.
phrases:
  # Taken off the start and the end of a sentence before it is matched.
  opening: >-
    (<filler>|hey|hi|hello|saccade|alright|all right|right|oops|no|yes|yeah|then|just|wait|actually|quick|quickly
    |go ahead and|let's|(remember|don't forget) to|(can|could|would|will) you|why don't you|would you mind
    |is it possible [for you] to|(could|can) i (ask|get) you to
    |i (want|need|would like) [you] to|i'd like [you] to)
  closing: (<wake_word>|please|thanks|thank you|now|for now|again|a bit|a little|for me|will you|would you)
  wake_word: "[hey|ok|okay] (jarvis|alexa|mycroft|nabu)"
  filler: (<wake_word>|um|umm|uh|uhm|er|erm|oh|ah|hm|hmm|well|sorry|<apology>|please|ok|okay|thanks|thank you|and|also|now|but|so)
  apology: ([i'm] sorry|i hate) to ((bother|trouble|disturb) you|interrupt) [again]
  hesitation: (<wake_word>|oh|ah|hmm|well|actually)
  erases_that: (erase|delete|wipe|scrub|get rid of) (that|it|this)
  # After an erasure, these correct or withdraw it.
  retracts: (no|nope|not|i (mean|meant)|actually|never mind|nevermind|don't|do not|wait|cancel|or|make (that|it)|(scratch|forget) that)
  halts: (stop|pause|don't|do not|off|stop (it|that))
  halts_for: (stop|pause) for
  turns_it_off: <switch> (it|that|yourself) off
  negation: (don't|do not|never|didn't)
  # After one of these, "forget the last hour" is spoken of and not asked for.
  reported: (don't|not|never|i|we|he|she|they|people|always|often|sometimes|might|may|will|should|could|would|say|says|said|reads|(how|going|tend|tends|way|mean|meant) to)
  quotes: ((tell|ping|buzz|nudge|bug|prod|alert|notify|wake) me|alarm|timer|remember that|a note|note (that|down)|add)
  of_footage: ((of|from) [the|my|your] (<footage>|memory|history|day|what you saw)|or so|from (everything|everywhere)|entirely|completely|too|as well)
  courtesy: (please|thanks|thank you)
  joining: (and|then|but|so|because)
  # A request that only looks, after which "and" may begin another.
  look: (read|look|scan|check|take a|tell|find|see)
  reads: (read|describe|identify|check|make sure|look at|tell me (if|whether|what|which))
  list_name: (list|notes|log|spreadsheet|file|files)
  lists_items: add
  alters: (<alter>|take|drop|swap|get rid of|wipe|cancel|trash|discard)
  time_unit: (second|seconds|minute|minutes|min|mins|hour|hours|day|days|week|weeks|month|months|year|while|bit|moment|moments)
  about: (about|around|maybe|say|only|just|erase|delete|forget|the|last|past|for|go back)
  goes_on: (<alter>|make (that|it)|take (it|that|them) (off|out))
  # What Whisper makes of noise.
  noise: >-
    (you|bye|bye bye|the|so|oh|um|uh|hmm|(thanks|thank you) [so much|very much] for (watching|listening)
    |[please] [like and] subscribe [to (my|the|our) channel]|see you (next time|in the next (video|one))
    |subtitles by the amara org community)

  # Feedback.
  yes: (yes|yeah|yep|yup|good|great|perfect)
  agree: (alright|all right|fine|yes|yeah|yep|yup|sure|ok|okay|go ahead|go on|do it|do that|please do|of course|correct|that's right)
  no: (no|nope|nah)
  decline: (<no>|don't|do not|cancel|leave it|never mind|not now|no thanks|no thank you)
  after_no: (no|it|it's|its|that|that's|thats|they|they're|this|you|you're)
  misheard_no: (now|know) (it's|it is|that's|that is|they're|they are)
  # "Now it's closer" and its like are no misheard "No, it's".
  no_correction: (in|on|at|up|down|over|here|there|open|off|gone|closer|nearer|further|better|bigger|clearer|brighter|the other)
  actually: (actually|in fact|correction|not quite|close but|almost but)
  corrects: ((it|that|this) (is|was) actually|it's actually|the (right|correct) answer (is|was)|you should have said)
  hedge: i (think|believe)
  is: ((that|this|it|(that|the|your) [last] answer) (is|was)|that's|thats|it's|its|you're|you (are|were))
  very: "[all|quite|exactly|totally|completely|absolutely|just|still|also]"
  right: >-
    (<is> <very> (right|correct|true|spot on|the right answer)|<very> correct|exactly|spot on
    |you got (it|that) [right]|(good|right|correct) answer|that's it)
  wrong: >-
    ([<is>] <very> (wrong|incorrect|mistaken|not <very> (right|correct|true)) [again]
    |((that|this|it) (isn't|wasn't)|you (aren't|weren't)) <very> (right|correct|true)|that's not it
    |you got (it|that) wrong|[(that's|that is|that was) the] wrong answer|you made a mistake)
  after_verdict: (it|it's|that|that's|they|they're|this|thank|thanks|and now|about that)
  subject: (it|that|this|they|those|these|there|he|she|i)
  denial: >-
    ((it's|its|that's|thats|they're|there's|he's|she's|i'm) not|<subject> (is|are|was|were) not
    |<subject> (isn't|aren't|wasn't|weren't|doesn't|don't|didn't)|not)
  restart: (it's|it is|they're)
  states: >-
    (it's|its|that's|thats|they're|there's
    |(it|that|this|they|those|these|there|the [right|correct] answer) (is|are|was|were|says|said|reads|should be))
  informational: >-
    (what|what's|where|where's|who|who's|how|how's|when|when's|why|which|whose
    |(is|are|was|were|do|does|did|am|have|has|should) (i|you|we|it|this|that|these|those|there|they|he|she|the|my))
  question: (<informational>|(can|could|will|would) (i|we|it|this|that|these|those|there|they|he|she|the|my))
  asks: (<question>|(can|could|will|would) you|read|tell|describe|look|try|check|count|find|show|help|say|repeat|i mean|i meant|i asked|i said)
  # "No, the other one" points elsewhere, and is no right answer.
  points: >-
    ([not] (the|that|this) [other|next|last|first|second|left|right|top|bottom] (one|ones|side)|the other|another
    |[to|on|at] the (left|right|top|bottom|back|front)|(further|higher|lower|over) [up|down|left|right|there|here]
    |behind|next to|underneath|the back of|i (can't|cannot|don't) (find|see|reach|feel|hear)|(that's|it's) too)
  no_answer: >-
    ([it's|it is|that's|that is] (fine|all|enough|ok|okay|alright|all right|good)|thanks|thank you|stop|wait|cancel
    |never mind|nevermind|nothing|don't|not now|forget it|please|sorry|i'm (fine|good|ok|okay)|go (on|ahead))

  # Facts.
  politely: ((can|could|will|would) you [please]|i (want|need) you to)
  remember: ([always|from now on] remember|memorise|memorize|(don't|do not|never) forget|(i (want|need) you to|you should) know|(keep|bear) in mind|just so you know|for future reference) [that]
  no_fact: (what|where|who|how|when|why|which|if|whether)
  own: (i|i'm|my|we|we're|our)
  remember_that: (remember|don't forget) (that|this|it)
  forget: >-
    ([you can] forget (about that|about|that|where|my|the (thing|bit) about|what i [just] (said|told you) [about])
    |(forget|erase|delete|wipe|drop|disregard) (what you know about|the fact that|what i (said|told you) about)|stop remembering that)
  addressed: (you|your|you're|yourself|glasses)

  # The subject of a question.
  inquires: >-
    (<opening>|excuse me|good (morning|afternoon|evening)|(hi|hello|hey) there|(can|could) (someone|somebody|anyone)
    |(tell|telling) me|let me know|(do you|may i) know|(do you have|have you) any idea|any idea|[do you] remember
    |i (wonder|was wondering) [if you (can|could)]|i'm wondering|i (want|need|would like) to know|i'd like to know)
  signs_off: (<closing>|(thanks|thank you) (very much|so much|a lot|in advance)|cheers|right now|exactly)
  past_time: >-
    (earlier|ago|yesterday|previously|just now|this morning|last (night|week|month|time|saw|see|seen|had|have)
    |(i|we|you) [just] (saw|passed|looked at|walked past))
  past_tense: (did|didn't|was|were|seen|said|happened|i (left|put)|(have|had) (i|we) (left|put|been|taken|done)|have you (noticed|spotted|come across))
  present: (this|these|here|right now|(i'm|i am) holding|in my hand|in front of me|have i got|was wondering)
  witness: (i|we|you|my|our|that|those|there)
  seeks: (where|where's|whereabouts|find|locate|seen|see|spot|lost|misplaced|dropped|(look|looking|search) for|(guide|lead|take|direct|steer|point|walk|get|help) me)
  possessive: (my|our)
  determiner: (<possessive>|the|a|an|any|some|this|that|these|those|his|her|their|your)
  locates: (in|on|(it|them|was|were|am|i'm) at|under|near|by|beside|behind|inside|from|around|next to|after|before|when|since)
  # No name of a thing has one of these in it.
  names_nothing: >-
    (<determiner>|<locates>|<filler>|i|i'm|i've|i'd|me|we|we've|you|you've|it|it's|they|they're|them|he|she|there|here|one
    |where|where's|whereabouts|what|what's|which|how|how's|if|whether|or|because|to|towards|toward|for|up|down|out|off|over|about|of
    |is|are|was|were|am|be|been|do|does|did|don't|didn't|have|has|had|haven't|could|would|will|might|should|can't|cannot|not
    |can (i|you)|i can|you can|leave|put|set|see|saw|seen|spot|spotted|notice|noticed|find|finding|found|locate|locating|look|looking
    |search|lost|lose|misplaced|drop|dropped|go|gone|went|get|got|keep|kept|end up|ended up|happen|happened|help|guide|direct me|lead me
    |steer|point|walk|take|bring|show|tell|talk|reach|grab|need|want|know|think|remember|remind|recall|forget|forgotten|seem
    |(i|we|i've|have) left|(i|we) (park|place|placed|hang|store|stick|use|used)|last|anywhere|somewhere|again|just|ever|today|tonight|yesterday
    |earlier|lately|recently|this (morning|afternoon|evening)|last (night|week|time)|right now|exactly|which way|[the] way to|nearest|closest
    |at|with|as|while|until|together|(my|a) hand|on earth|nearby|(is|are|gone|went) missing|give|say
    |spell|spelled|spelt|spelling|[last] word|slowly|letter by letter|(one|a) letter at a time|the letters)

  # A request for a summary has no other words.
  of_a_whole_day: >-
    (<period>|<filler>|what|what's|where|how|did|have|has|was|were|is|can|i|i've|me|my|we|you|the|a|an|all|of|to|for|with|through|about|so far
    |do|done|doing|been|up|get|go|gone|going|spend|spent|happened|like|look|day|morning|afternoon|evening|things|places|story|everything
    |summary|summarise|summarize|sum|recap|overview|rundown|quick|short|give|tell|run|walk|remind|list)

  # A name for the thing in view.
  presents: >-
    ((this|that) [one|product|thing|item|barcode|bar code|code] [here] (is [called]|as)|that's [called]
    |(these|those) [ones] (are [called]|as)|(it's|it is) called|it as)
  # These present a name only before "the": "this tin is heavy" names nothing.
  may_present: (it's|it is|(this|that) (tin|can|jar|box|bottle|packet|pack|carton|bag|tub) (is|as))
  # After "this is", these begin a remark and not a name.
  remarks: (<no_fact>|not|for|to|in|on|at|from|very|really|too|so|mine|important|urgent|due|going|(the|a) (way|place|reason|time|day|first time|last time))

  # With one of these, "turn off the ..." may be meant for the glasses.
  switches_it: (turn|switch) (it|them|that) [back] (on|off)
  not_of_the_home: >-
    (<footage>|<watching>|<wifi>|camera|cameras|cam|webcam|lens|glasses|device|headset|you|your|yourself|eye|eyes|vision|sight|view|feed
    |stream|streaming|capture|recorder|sensor|sensors|tracking|surveillance|monitoring|logging|memory|mic|microphone|listening|voice|speech
    |volume|sound|thing|assistant|alarm|alarms|timer|timers|reminder|reminders|o'clock|call|page|private|privacy)

  # Timers, alarms and reminders.
  names_timer: (timer|timers|countdown|count down|time (me|this|these|it|the|my)|how (long|long's|much longer|much time|many minutes) [is] [left])
  wakes: (wake|waking|awake|(get|be) [me] up)
  names_alarm: (alarm|alarms|<wakes>)
  names_reminder: (remind|reminded|reminding|reminder|reminders|remember|forget|nudge|nagging)
  names_an_event: (meeting|meetings|appointment|appointments|event|events|calendar|schedule|diary)
  # A label follows one of these.
  reminder_cue: ((remind|reminding) me|(tell|ping|buzz|nudge|bug|prod|alert|warn|notify) me|<wakes>|reminder|timer|alarm|forget|let me know|give me|make sure)
  dont_forget: (don't|do not|never) [let me] forget
  condition: when (i|we|you|it|it's|the|my)
  asks_for_new: (<dont_forget>|(add|set|start|create) (a|an|another) [new] (timer|alarm|reminder)|(set|start) (a|an|another)|remind me)
  # What follows one of these is to be said back later, and not done now.
  quotes_errand: (remind me|a reminder|(don't|do not) let me forget)
  sets_anew: (set|start|create|add|put|schedule|make|need|want|like|give me|<wakes>)
  as_well: (and|also|too|another|as well)
  reminds_again: remind me (again|later)
  refuse_negated: (don't|do not|never) (cancel|delete|remove|stop|change|set|start|turn|skip|snooze)
  refuse_pausing: (pause|resume|unpause|restart|reset)
  refuse_stopwatch: (stopwatch|stop watch)
  refuse_several: (but|except|apart from|other than|(and|then) (set|start|cancel|delete|stop)|<several_kinds>)
  several_kinds: (timers|alarms|reminders) (and|or) [all] [my] (timers|alarms|reminders)
  reminder_acknowledge: >-
    (done|all done|acknowledge|acknowledged|dismiss [it|that]|stop ringing|(i've|i have) (done|taken) (it|that|them)
    |(i'm|i am) (up|awake)|(cancel|stop) [the] snooze)
  reminder_snooze: snooze
  reminder_skip: skip
  reminder_list: >-
    (what|what's|when|when's|which|how|how's|is|are|am|do i|did (i|you)|have (i|you)|any|list|show|read|check|confirm|report
    |at what|next (alarm|timer|reminder)|let me know (the|my|what)|tell me (about|what|which|my|how|if|the)|give me (a list|my|the|all))
  reminder_stop: (stop|silence|(turn|switch|shut) [it|that|(the|my) (alarm|timer|reminder)] off|(alarm|timer) off)
  reminder_cancel: >-
    (cancel|delete|remove|erase|clear|scrap|disable|get rid of|forget (the|my|about)|no (alarm|alarms|need|more)
    |needn't|stop reminding|(don't|do not) (need|want|wake|remind))
  reminder_change: (change|move|reschedule|push|make (that|it)|update|adjust|reduce|shorten|decrease|bring)
  reminder_extend: (add|extend|it another|more|extra|delay|postpone|increase|lengthen|(alarm|timer|reminder|it) back)
  every_one: (all|both|every one|everything|timers|alarms|reminders)
  the_latest: ((that|the|my) (last|latest) (one|timer|alarm|reminder)|that (timer|alarm|reminder))
  withdraws: ((cancel|undo|delete|scrap|remove|forget) (that|it) [one]|undo|take (that|it) back|[that's] wrong|that's not right)
  corrects_time: (<no>|sorry|actually|i (said|meant|mean)|make (that|it)|change (that|it) to|it should be)
  before_time: (<corrects_time>|let's say|say|for|it's|about|to)
  corrects_errand: (<no> [sorry] [i (said|meant)]|[sorry] i said)
  starts_new_errand: (to|about)
  instead: (instead|then)
  instead_of_it: instead
  kind_of_reminder: (timer|timers|alarm|alarms|reminder|reminders)
  before_a_name: (the|my|a|an)
  describes_reminder: (<kind_of_reminder>|<determiner>|new|next|last|current|active|running|remaining|upcoming|scheduled|set|one|long|longer|quick|wake|wakeup|countdown)
  # None of these is part of a timer's name.
  names_no_label: >-
    (<opening>|<reminder_cancel>|<reminder_change>|<reminder_stop>|<reminder_list>|<reminder_extend>|<every_one>|<dont_forget>
    |<determiner>|set|start|started|put|create|make|new|schedule|scheduled|need|want|like|have|got|get|give|do|be|been|being|is|it|it's|its|one
    |i|i'd|i've|i'm|me|you|for|to|at|in|on|of|off|up|out|by|from|with|there|about|called|named|labelled|labeled|until|sure|know|let
    |timer|alarm|reminder|remind|reminded|reminding|remember|wake|waking|awake|call (it|me)|(up|alarm|a|wakeup) call|instead|too|as well|countdown|count|down|time|tell|ping|buzz|nudge|bug|prod|alert
    |warn|notify|ring|beep|shout|holler|a (nudge|shout|heads up)|left|long|long's|longer|much|many|remaining|running|going|go|still|active|yet
    |current|currently|next|last|upcoming|due|settings|any more|anymore|back|nagging|supposed|are|gone|having|skip|anything|another|would|clock|wakeup|times|timings|i (leave|go))

  # Standing watches.
  sees: (see|spot|notice|find|come across|catch sight of)
  on_sight: (when|if|as soon as|once|[the] next time|whenever) (you|we) [next|ever] (<sees>|pass|go past|reach|get to|come to)
  looks_out: (watch [out]|look out|keep (an eye|a look|your eyes) (out|open|peeled)|keep (watching|watch|a lookout)|be on the lookout) for
  starts_watch: (<on_sight>|<looks_out>)
  notifies: >-
    ((tell|warn|alert|remind|notify|ping|nudge) me|let me know|shout|say (so|something)|mention it|speak up
    |give me a (shout|heads up|nudge))
  tell_me_if: tell me if
  ends_thing: ([and|then] [please] <notifies>|so [that] (i|we)|because)
  starts_errand: (to|about|that|not to)
  not_wanted: ([you] (don't|do not|needn't)|no need)
  hazard: >-
    (car|cars|traffic|vehicle|vehicles|lorry|truck|bike|bikes|cyclist|cyclists|scooter|scooters|obstacle|obstacles|step|steps|stair|stairs
    |staircase|kerb|kerbs|curb|curbs|danger|dangers|dangerous|hazard|hazards|hole|holes|pothole|potholes|ice|edge|drop|fire|smoke
    |(green|red) (man|light)|walk signal|in (my|the) way)
  harmless: ((car|bike) (key|keys|park|shop|rack|wash|lock|helmet)|ice cream|step ladder|fire (exit|extinguisher)|my (car|bike|scooter))
  names_no_sight: (for|until|today|tonight|tomorrow|later|minutes|hour|hours|i|me|it|them|that|is|are|was|has|if|when|whether|turn|turns|change|changes|anything|something|or|and|now|a (bit|while|minute|moment))
