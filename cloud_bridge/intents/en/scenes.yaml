# What a summary of the day can say of an episode. Each key is spoken, and its value has the captions
# that keyframes are compared with, parted by semicolons. A key in brackets is never spoken: it
# takes the pictures that would otherwise be given to the nearest of the rest.
places:
  in a kitchen: a kitchen; the inside of a fridge
  in a living room: a living room
  in a bedroom: a bedroom
  in a bathroom: a bathroom
  at a dining table: a dining table
  at a desk: a desk
  in an office: an office
  in a meeting room: a meeting room or classroom
  in a hallway: a hallway
  on some stairs: a staircase
  in a workshop: a workshop or garage
  in a laundry room: a laundry room
  in a shop: the inside of a shop
  in a cafe or restaurant: the inside of a cafe or restaurant
  at an exhibition: a museum or exhibition hall
  in a library: a library
  in a gym: a gym
  in a clinic: a hospital or waiting room
  at a station: a train station or airport
  in a car: the inside of a car
  on a bus or train: the inside of a bus or train
  in a street: a street
  in a car park: a car park
  in a garden or park: a garden or park
  in the countryside: a forest or countryside
  by the water: a beach or lake
  on a sports field: a sports field
  (clutter): some objects
  (dark): darkness
  (blur): a blur
  (surface): a wall, floor or ceiling
  (hands): a close-up of hands
activities:
  cooking: cooking food
  washing up: washing dishes
  eating: eating a meal
  making a drink: making coffee or tea
  cleaning: cleaning with a cloth
  doing the laundry: doing laundry
  using a computer: using a computer
  using a phone: using a phone
  handling books: handling books
  writing or drawing: writing or drawing
  doing crafts: doing crafts
  working with tools: repairing with tools
  gardening: gardening
  shopping: shopping
  walking: walking along a path
  cycling: riding a bicycle
  playing sport: playing sport
  playing music: playing a musical instrument
  with other people: people talking
  with a pet: a pet
  (room): a room
  (things): some objects
  (screen): a screen
  (view): a view
  (kitchen): a kitchen counter
  (dark): darkness
