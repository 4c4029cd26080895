// All that a deck imports.
#import "style.typ": *
#import "recordings.typ": *
#import "theme.typ": *
#import "canvas.typ": *
#import "diagrams.typ": *
