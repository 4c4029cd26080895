// has no row with (chunk: 3)
#import "../../slides/lib/kit.typ": *
#show: deck.with("Test", "A bad slide", [], [Notes.])

#pick(recording("05-bandwidth", "triad-stride.csv"), chunk: 3)
