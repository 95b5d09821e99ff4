# What the bridge says in its own words when it has understood a turn, and no model is called.
no_home: I can't control anything in your home, since no Home Assistant is set up for you.
unchanged: I have changed nothing.
no_such_command: These glasses can't do that. They may need an update.

camera_on: The camera is on.
camera_off: The camera is off.
camera_broken: The camera is on, but it gave me no picture.
unsure_pause: That sounded private. Say "start watching" when you want the camera back.
unsure_paused: If you want the camera back, say "start watching" to me.
# These do not end in a length of time, which an echo could then give as the reply.
how_far_back: I haven't erased anything yet. How many minutes or hours should I erase?
too_far_back: I haven't erased anything, since a week is the most. How many days should I erase?
nothing_erased: All right. I have erased nothing.

time: It's {time}.
date: It's {date}.
time_and_date: It's {time} on {date}.
there: In {place} it's {time} on {date}.
unknown_place: I don't know the time in {place}. Here it's {time} on {date}.
unknown_place_now: I don't know the time in {place}. Here, right now, it's {time} on {date}.
at_place: In {place}, {sentence}
# These may follow a place. When they do not, they get a capital letter.
right_now: right now it's {time} on {date}.
tomorrow: tomorrow is {date}.
yesterday: yesterday was {date}.
future_date: "{when} it will be {date}."
past_date: "{when} it was {date}."
future_time: "{when} it will be {time} on {date}."
past_time: "{when} it was {time} on {date}."

cannot_tell: I can't tell from this picture.
cannot_answer: I can't answer that.
can_do: With this small model I can only read, find things, and say what is in front of you.
can_read: Say "read this" to hear the text on it.
no_picture: I can't tell, since I have no picture to go by.
guess: I can't check what follows, so take it as a guess.
told: "You told me {when}: {fact}."

# What is wrong with a photo, and what would help.
dark: It's too dark.
dark_help: Try turning on a light.
covered: Something covers the camera, or is too close to it.
covered_help: Check that nothing is right in front of it.
glare: There is too much glare.
glare_help: Try turning away from the light.
featureless: I see only a plain surface, so it may be too close.
featureless_help: Hold it at arm's length, in front of your face.
blurred: The picture is blurred.
blurred_help: Hold it still, and a little further away.
no_text: I don't see any text.
no_text_help: Hold it in front of your face, or try its other side.
small_print: The print is too small for me to read.
small_print_help: Bring it closer.
unreadable: I see text, but I can't make it out.
unreadable_help: If there is print on it, hold that flat and still, in good light.
label_help: Turn its label or its barcode towards you.
no_code: I can't read any barcode or QR code.
no_code_help: Turn it slowly, about a hand's length from your face.
too_close: It's too close. Hold it further away.
turn_head: Look a little {ways}.
towards_left: to the left
towards_right: to the right
towards_top: higher
towards_bottom: lower

what_shows: This is the part that I can see.
seen_text: This is from a text that I saw {when}.
no_text_seen: I can't tell. I found no text that I can read in my pictures.
not_in_seen_text: I can't tell. I couldn't read that in any of my pictures.
not_in_print: I can't find that in the text. Say "read this" to hear all of it.
only_text: "All that I can read is: {text}"
# The word is not last, or its echo could be taken for the request.
more_text: Say "continue" when you want the rest.
end_of_text: That is the end of the text.
end_of_picture: That is as much of the text as was in the picture.
no_reading: I'm not in the middle of a text. Hold one up, and say "read this".
not_in_text: I can't find "{thing}" in the text, so this is only how I would write it.
nothing_to_spell: I have nothing to spell. Say "spell", and then the word.
spell_another: For another word, say "spell" and that word.

product_code: The barcode is {text}.
qr_code: "The QR code says: {text}"
other_code: "The code says: {text}"
seen_code: This is from a code that I saw {when}.
no_code_seen: I can't tell. I found no code that I can read in my pictures.
named_product: Going by its barcode, this is {name}.
listed_product: Open Food Facts lists its barcode as {name}.
listed_allergens: "The allergens that it lists are: {names}."
not_listed: Open Food Facts doesn't list it.
unknown_product: The barcode is {text}, and I have no name for it.
name_it: To name it, say "remember this is", and then the name.
name_stored: I'll remember that the product with this barcode is {name}.
name_without_code: I couldn't read a barcode, so I may not know it when I see it again.
by_print_only: I can't tell for sure.
largest_print: "The largest print says: {text}."

find_what: Tell me what to look for, as in "where are my keys".
looking: Let me look.
in_view: I can see {thing} {where}.
seen: I saw {thing} {when}{place}.
unsure_thing: what may be {thing}
not_seen: I haven't seen {thing}, as far as I can tell.
not_seen_then: I didn't see {thing} at that time, as far as I can tell.
not_all_searched: I could only look through some of my pictures.
index_loading: My search is still loading, so I could only look through some of my pictures.
ask_place: Where is the {thing}? Say what it is on or next to, in a sentence.
guiding: I'm looking for {thing}.
not_in_sight: Nothing yet. Turn slowly.
lost_sight: I have lost sight of it. Turn back slowly.
guidance: It's {where}. Look {ways}.
at_left: at 11 o'clock
at_right: at 1 o'clock
at_centre: straight ahead
at_top: high up
at_bottom: low down
gave_up: I couldn't guide you to {thing} in a minute, so I have stopped looking.
stopped_looking: I get no more pictures, so I have stopped looking.

ask_time: At what time should it ring?
ask_length: How long should the timer run?
time_not_understood: I didn't understand that time, so I have set nothing. Ask again with one time, such as every day at six.
time_passed: That time has passed, so I have set nothing.
time_too_far: A year ahead is the most, so I have set nothing.
repeats_too_often: Once a minute is the most often, so I have set nothing.
no_pausing: I can't pause or restart a timer. You can cancel it, or add time to it.
no_stopwatch: I have no stopwatch. I can set a timer.
not_a_change: I didn't understand that, so I have changed nothing. You can move it to a time, add time, or cancel it.
no_negated: All right. I have changed nothing.
no_several: I can't take exceptions, or two requests at once. So I have changed nothing.
no_shortening: I can't take time off a timer. You can change it to a new length.
no_conditions: I can only go by a time, or by a thing that I can see, as in "when you see a post box". So I have set nothing.
asked_when_unknown: I can't tell when you said that, so I have changed nothing.

watch_set: I'll tell you if I spot {thing} in the next 24 hours. I may miss it.
watch_set_errand: I'll remind you {errand} if I spot {thing} in the next 24 hours. I may miss it.
the_text: the text "{text}"
watch_paused: The camera is off, so I can't watch for anything until it is on.
watch_undisturbed: Do not disturb is on, so I can't tell you until it is off.
undisturbed_on: Do not disturb is on.
undisturbed_off: Do not disturb is off.
watch_what: I can only watch for one thing or word that you name, such as your keys. So I have set nothing.
no_hazards: I'm too slow, and miss too much, to warn you of that. So I won't watch for it.
watching_is_off: I can't watch for things, since that is turned off on the bridge.
too_many_watches: I'm watching for {most} things already, which is the most. So I have not added that.
watching_for: I'm watching for {things}.
no_watches: I'm not watching for anything.
no_such_watch: I wasn't watching for that.
watch_cancelled: I'm no longer watching for {things}.
watch_expired: A day has passed, so I'm no longer watching for {thing}.
cannot_watch: I can't watch for things just now. {cause}.
spotted: I think I saw {thing} {when}{place}.
spotted_text: I read "{text}" {when}.
errand: You asked me to remind you {errand}.
from_program: "Message from {sender}: {message}"

summary_opens: This is how it looks from my pictures.
episode: "{span}, {what}."
at_time: at {time}
from_to: from {first} to {last}
more_episodes: The rest was shorter or unclear, and is on the page.
no_episodes: I can't tell, since I have no pictures from that time.
unnamed_episodes: I have pictures {span}, but I can't tell what they show.

server_silent: The {server} server is not answering.
call_done: I ran {what}.
call_failed: I tried {what}, and it failed.
call_reply: "The reply from {server} was: {text}"
call_reply_unread: Its reply is not in words, so it is on the page.
call_not_sent: The {server} server is not answering, so I did not run {what}.
call_unknown: The {server} server did not answer, so I can't tell whether {what} was done.
call_interrupted: I was cut off, so I can't tell whether that was done.
cannot_undo: I can't take back what {servers} did.

home_which: Say which device, as in "turn on the kitchen light". For the camera, say "camera off".
home_request: tell Home Assistant "{sentence}"
home_says: "Home Assistant says: {speech}."
home_no_words: Home Assistant took that, and said nothing.
home_chose: It took that to mean {names}.
home_failed: It did not work for {names}.
home_unknown: Home Assistant did not answer, so I can't tell whether that was done.
home_too_late: That could not reach the home in time, so I have not passed it on.
