// is too wide
#import "../../slides/lib/kit.typ": *
#show: deck.with("Test", "A bad slide", [], [Notes.])

#slide(lorem(20))[Words.][Notes.]
