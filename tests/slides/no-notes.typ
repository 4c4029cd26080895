// the slide "Silent" has no speaker notes
#import "../../slides/lib/kit.typ": *
#show: deck.with("Test", "A bad slide", [], [Notes.])

#slide[Silent][Words.][ ]
