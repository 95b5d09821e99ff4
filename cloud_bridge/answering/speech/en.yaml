# The words of the spoken form. Spellings are separated by commas.

# Spellings: [singular, plural]. They match in any case, and only after a number.
units:
  mg, mgs: [milligram, milligrams]
  mcg, µg, μg, ug: [microgram, micrograms]
  kg, kgs: [kilogram, kilograms]
  gm, gms: [gram, grams]
  ml, mls: [milliliter, milliliters]
  µl, μl, mcl: [microliter, microliters]
  cl: [centiliter, centiliters]
  dl: [deciliter, deciliters]
  ltr: [liter, liters]
  iu, i.u: [international unit, international units]
  meq: [milliequivalent, milliequivalents]
  mmol: [millimole, millimoles]
  mmhg, mm hg: [millimeter of mercury, millimeters of mercury]
  oz: [ounce, ounces]
  fl oz, fl. oz, fl.oz, floz: [fluid ounce, fluid ounces]
  lb, lbs: [pound, pounds]
  tsp, tsps: [teaspoon, teaspoons]
  tbsp, tbsps, tbs: [tablespoon, tablespoons]
  qt: [quart, quarts]
  gal: [gallon, gallons]
  mm: [millimeter, millimeters]
  µm, μm: [micrometer, micrometers]
  cm: [centimeter, centimeters]
  km: [kilometer, kilometers]
  ft: [foot, feet]
  yd, yds: [yard, yards]
  m², m2, sq m, sqm: [square meter, square meters]
  cm², cm2: [square centimeter, square centimeters]
  km², km2: [square kilometer, square kilometers]
  ft², sq ft, sq. ft, sqft: [square foot, square feet]
  m³, m3: [cubic meter, cubic meters]
  cm³, cm3: [cubic centimeter, cubic centimeters]
  mph: [mile per hour, miles per hour]
  kph, kmh: [kilometer per hour, kilometers per hour]
  m/s: [meter per second, meters per second]
  kcal, kcals: [kilocalorie, kilocalories]
  cal, cals: [calorie, calories]
  kj: [kilojoule, kilojoules]
  kw: [kilowatt, kilowatts]
  kwh: [kilowatt hour, kilowatt hours]
  mah: [milliamp hour, milliamp hours]
  hz: [hertz, hertz]
  khz: [kilohertz, kilohertz]
  mhz: [megahertz, megahertz]
  ghz: [gigahertz, gigahertz]
  kpa: [kilopascal, kilopascals]
  psi: [pound per square inch, pounds per square inch]
  rpm: [revolution per minute, revolutions per minute]
  bpm: [beat per minute, beats per minute]
  ppm: [part per million, parts per million]
  sec, secs: [second, seconds]
  min, mins: [minute, minutes]
  hr, hrs: [hour, hours]
  wk, wks: [week, weeks]
  yr, yrs: [year, years]
  pcs: [piece, pieces]
  pkt, pkts: [packet, packets]
  "%": [percent, percent]
  "‰": [per thousand, per thousand]
  "¢": [cent, cents]
  °c, ° c, ºc, ˚c, ℃, deg c, degrees c: [degree Celsius, degrees Celsius]
  °f, ° f, ºf, ˚f, ℉, deg f, degrees f: [degree Fahrenheit, degrees Fahrenheit]
  °, deg: [degree, degrees]

# These match only in this case: 5G is no weight, and 3M no length.
exact_units:
  g: [gram, grams]
  l, L: [liter, liters]
  m: [meter, meters]
  h: [hour, hours]
  ms: [millisecond, milliseconds]
  mi: [mile, miles]
  'in, ″, ", ”': [inch, inches]
  x, ×: [time, times]
  W: [watt, watts]
  V: [volt, volts]
  mA: [milliamp, milliamps]
  Wh: [watt hour, watt hours]
  dB: [decibel, decibels]
  kB, KB: [kilobyte, kilobytes]
  MB: [megabyte, megabytes]
  GB: [gigabyte, gigabytes]
  TB: [terabyte, terabytes]
  Mbps: [megabit per second, megabits per second]

# Words for things that are counted or measured. They are said as written, with or without an s.
nouns: >-
  tablet, capsule, pill, caplet, dose, drop, puff, spray, sachet, unit, cup, teaspoon, teaspoonful,
  tablespoon, spoon, scoop, slice, piece, serving, portion, pack, bottle, pint, quart, gallon, ounce,
  pound, gram, kilo, liter, litre, inch, inches, foot, feet, yard, mile, meter, metre, time, second,
  minute, hour, day, night, week, month, year, person, degree

# Spellings: [singular, plural, and those of the hundredth part, if it is in use].
currencies:
  $: [dollar, dollars, cent, cents]
  US$, USD: [US dollar, US dollars, cent, cents]
  C$, CA$, CAD: [Canadian dollar, Canadian dollars, cent, cents]
  A$, AU$, AUD: [Australian dollar, Australian dollars, cent, cents]
  NZ$, NZD: [New Zealand dollar, New Zealand dollars, cent, cents]
  S$, SGD: [Singapore dollar, Singapore dollars, cent, cents]
  HK$, HKD: [Hong Kong dollar, Hong Kong dollars, cent, cents]
  R$, BRL: [real, reais, centavo, centavos]
  £, GBP: [pound, pounds, penny, pence]
  €, EUR: [euro, euros, cent, cents]
  CHF: [Swiss franc, Swiss francs, centime, centimes]
  ₹, INR, Rs, Rs.: [rupee, rupees, paisa, paise]
  RM, MYR: [ringgit, ringgit, sen, sen]
  ¥: [yen or yuan, yen or yuan]
  JPY: [yen, yen]
  CNY, RMB: [yuan, yuan]
  ₩, KRW: [won, won]

scales:
  k, K, thousand: thousand
  m, M, million: million
  bn, B, billion: billion
  trillion: trillion

months: January, February, March, April, May, June, July, August, September, October, November, December
weekdays: Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday

# In any case, with or without a last full stop.
abbreviations:
  e.g: for example
  i.e: that is
  etc: et cetera
  approx: approximately
  vs: versus
  w/o: without
  w/: with
  n/a: not applicable
  incl: including
  excl: excluding
  qty: quantity
  amt: amount
  wt: weight
  tel: telephone
  tsp: teaspoon
  tbsp: tablespoon
  blvd: boulevard
  dept: department

# The same, but only before a number or a date.
abbreviations_before_a_number:
  max: maximum
  min: minimum
  exp: expiry
  mfg, mfd: manufactured
  ref: reference
  ext: extension
  apt: apartment
  avg: average
  temp: temperature

symbols:
  "&": and
  "@": at
  "#": hash
  ±, +/-, +/−: plus or minus
  +: plus
  −: minus
  ÷: divided by
  ×: times
  =: equals
  ≠, !=: is not equal to
  ≈: about
  <: less than
  ">": more than
  ≤, <=, ⩽: less than or equal to
  ≥, >=, ⩾: more than or equal to
  "%": percent
  °C, ℃: degrees Celsius
  °F, ℉: degrees Fahrenheit
  °: degrees
  №: number
  §: section
  →, ->, =>, ➡: right arrow
  ←, ⬅: left arrow
  ↑, ⬆: up arrow
  ↓, ⬇: down arrow

# Symbols that carry a yes or a no. Other emoji are dropped, but "Nuts ❌" would mean its opposite.
marks:
  ✓, ✔, ✅, 🗸: check mark
  ✗, ✘, ❌, ❎, ✕, ✖, ☓, 🗙, 🗴, 🗶: cross mark
  ☑, 🗹: checked box
  ☒, ⊠, 🗵, 🗷: crossed box
  ☐, ⬜, 🔲: empty box
  👍, 🖒: thumbs up
  👎, 🖓: thumbs down
  👌, 🆗, 🙆: OK sign
  🚫, ⛔, 🛇, 🙅: prohibited
  🛑: stop sign
  🚭: no smoking
  🚱: not drinking water
  🚷: no pedestrians
  🚳: no bicycles
  🚯: no littering
  📵: no phones
  🔞: no one under eighteen
  ⚠: warning
  ☠: skull and crossbones
  ❓, ❔: question mark
  ⭕: circle mark
  🟢: green circle
  🟡: yellow circle
  🟠: orange circle
  🔴: red circle
  🟩: green square
  🟥: red square
  ➕: plus sign
  ➖: minus sign

address_symbols: {".": dot, "/": slash, "-": dash, "_": underscore, "@": at, ":": colon, "?": question mark, "=": equals, "&": and, "#": hash, "+": plus, "%": percent, "~": tilde}

# The word before a number, and what it tells about the number.
cues:
  # It is read digit by digit.
  code: >-
    pin, code, passcode, password, lot, batch, serial, ref, reference, tel, telephone, phone, fax,
    call, dial, zip, postcode, id, account, invoice, ext, extension, barcode, isbn, ndc, rx, otp
  # It is a name or a date, so no range or fraction.
  name: >-
    room, gate, seat, platform, flight, route, bus, model, part, item, unit, apartment, apt, suite,
    no, number, step, day, page, version, section, score, won, lost, on, by, until, before, due,
    exp, expires, expiry, expired, date, dated
  # It is an amount.
  amount: >-
    take, give, use, add, about, around, every, for, serves, ages, age, aged, pages, between, from,
    only, wait, apply
  # It is a dose, so never negative.
  dose: adult, adults, child, children, kids, infants, years, dose, dosage, take, give
  # It is on a display, so a dash before it is its sign.
  reading: shows, showing, displays
  # It is a time of day.
  time: at, until, till, from, to, by, before, after, around, open, opens, closes

# The units of what can be negative, besides money, and other words that follow such a number.
signed: >-
  degree, c, f, celsius, centigrade, fahrenheit, percent, decibel, db, dbm, volt, diopter, dioptre,
  d, point, dollar, pound, euro, cent, outside, inside, today, tonight, tomorrow, overnight, now,
  right, out, below, plus, minus, equal

# A word after a number that is not the thing counted.
function_words: >-
  and, or, at, on, in, is, was, to, for, from, by, if, the, with, but, so, then, as, when, which
