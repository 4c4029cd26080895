// the text under the slide "Wordy" overflows
#import "../../slides/lib/kit.typ": *
#show: deck.with("Test", "A bad slide", [], [Notes.])

#slide[Wordy][Words.][#lorem(300)]
