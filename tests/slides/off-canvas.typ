// a shape leaves its canvas
#import "../../slides/lib/kit.typ": *
#show: deck.with("Test", "A bad slide", [], [Notes.])

#slide[Outside][#canvas(100, 100, cell(80, 0, 40, 40, white, none))][Notes.]
