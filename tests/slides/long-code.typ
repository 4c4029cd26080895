// the code that starts
#import "../../slides/lib/kit.typ": *
#show: deck.with("Test", "A bad slide", [], [Notes.])

#slide[Wide][#raw("x = 1; " * 20, block: true)][Notes.]
