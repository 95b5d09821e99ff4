# The labels on receipts and bills, in English and the commonest other languages, in lower case and
# without accents. A label is of the first kind that has one of its words or phrases.
kinds:
  aside: >-
    qty, quantity, item count, total items, total item, items sold, no of items, points, point,
    savings, saving, saved, you save, previous, last bill, brought forward, minimum, limit,
    suggested, weight, remaining, available, if paid after
  change: >-
    change, baki, ruckgeld, wechselgeld, zuruck, rendu, monnaie, cambio, resto, troco, wisselgeld,
    kembali, kembalian, お釣り, お釣, 找零
  subtotal: >-
    subtotal, sub total, sub, excl, excluding, exclusive, exclude, excluded, ex, before, pre tax,
    without, taxable, net of, nett of, gross, zwischensumme, netto, sous total, ht, subtotale,
    subtotaal, imponible, imponibile, 小計, 小计
  due: >-
    grand total, due, to pay, please pay, you owe, amount payable, total payable, net payable,
    new balance, total rounded, rounded total, total after, final total, nett total, zu zahlen,
    gesamtbetrag, endbetrag, rechnungsbetrag, a payer, ttc, a pagar, da pagare, te betalen,
    att betala, do zaplaty, jumlah besar
  total: >-
    total, ttl, totale, totaal, totalt, summe, gesamt, suma, summa, jumlah, 合計, 合计, 总计, 합계
  paid: >-
    cash, tendered, tender, tend, paid, pay, payment, received, card, visa, master, mastercard,
    amex, debit, credit, contactless, eftpos, tunai, bayar, bar, gegeben, karte, espece, especes,
    carte, cb, efectivo, tarjeta, contanti, contante, dinheiro, お預り, 現金
  rounding: rounding, round, rounded, rnd, adj, adjustment, rundung, arrondi, redondeo
  discount: discount, disc, coupon, voucher, rebate, rabatt, remise, descuento, sconto
  charge: service, svc, tip, gratuity, delivery, shipping, postage, surcharge
  tax: >-
    tax, taxes, gst, vat, hst, pst, qst, sst, cgst, sgst, mwst, ust, tva, iva, btw, moms, ppn, 消費税
  balance: balance, amount, amt, betrag, montant, importe, importo

# What may stand beside "total" without making it the total of a part, or the name of a product.
with_total: >-
  amount, amt, sales, sale, net, nett, incl, inc, including, inclusive, included, of, with, the,
  your, this, is, for, order, bill, invoice, purchase, price, cost, charges, current, paid, take,
  out, takeout, takeaway, eat, dine, in, to, go, facture, compra, complessivo, euro, rm

# What to look for when a wearer asks about one of these.
allergens:
  nut: >-
    nut, peanut, groundnut, almond, hazelnut, walnut, cashew, pecan, pistachio, macadamia, praline,
    marzipan
  peanut: peanut, groundnut, arachis, nut
  milk, dairy, lactose: milk, dairy, lactose, whey, casein, butter, buttermilk, cream, cheese, yogurt, yoghurt
  gluten: gluten, wheat, wholewheat, barley, rye, oat, spelt, malt, semolina
  wheat: wheat, wholewheat, spelt, semolina, gluten
  egg: egg, albumen
  soy, soya: soy, soya, soybean
  fish: fish, anchovy, anchovies, cod, salmon, tuna
  shellfish: shellfish, crustacean, mollusc, shrimp, prawn, crab, lobster, mussel, oyster
  sesame: sesame, tahini
  pork: pork, bacon, ham, lard, gelatin, gelatine
  caffeine: caffeine, coffee, guarana
  alcohol: alcohol, alc, wine, rum, brandy

# Other names under which a thing that is asked about is printed.
also_printed:
  calorie: calorie, kcal, energy
  carb: carb, carbohydrate
  salt: salt, sodium
  sodium: sodium, salt
  fiber: fiber, fibre
  fibre: fibre, fiber
  saturated: saturated, saturate
  serial: serial, sn, s/n, ser
  reference: reference, ref
  invoice: invoice, inv
  receipt: receipt, rcpt
  account: account, acct, acc, a/c
  order: order, ord
  batch: batch, lot
  prescription: prescription, rx
  model: model, mod, m/n
  password: password, passphrase, passcode, pw, key
  weight: weight, wt
