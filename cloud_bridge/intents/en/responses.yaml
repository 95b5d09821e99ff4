# What the bridge says in its own words when it has understood a turn, and no model is called.
no_reminders: I can't set timers, alarms or reminders, and I have none.
no_home: I can't control anything in your home.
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
