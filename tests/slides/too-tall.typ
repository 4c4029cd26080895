// the slide "Tall" overflows
#import "../../slides/lib/kit.typ": *
#show: deck.with("Test", "A bad slide", [], [Notes.])

#slide[Tall][#lorem(200)][Notes.]
