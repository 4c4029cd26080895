// a label is larger than its cell
#import "../../slides/lib/kit.typ": *
#show: deck.with("Test", "A bad slide", [], [Notes.])

#slide[Cramped][#canvas(100, 100, cell(0, 0, 30, 30, white, [a long label]))][Notes.]
