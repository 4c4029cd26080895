#import "lib/kit.typ": *

#let lab = "03-theoretical-peak"
#let peaks = peak-recording()

#show: lab-deck.with(lab, [What a data sheet promises, and what it does not], [
  Labs 01 and 02 gave a rate. This one gives the number to compare it with. A wrong peak is the
  commonest mistake in public reports of GPU speed, so the aim is to rebuild every headline figure
  from its factors. No GPU is needed. Allow about 35 minutes.
])

#puzzle[A card that beats its peak][
  The owner of an RTX 2060 Super times a loop of FMAs. The count and the timing are both right.
  #figures(([7.181], [TFLOPS, the listed peak]), ([7.347], [TFLOPS, measured]))
  #point[A laptop's GTX 1650 does it too: 3.5, against 3.2. How?]
][
  These are figures that owners reported in public. After two labs on miscounting, the room will
  suspect the count or the timer, which is the right instinct. Tell them that both were checked. So
  the fault is in the other number, and we have to know where a peak comes from.
]

#slide[A peak is a product][
  #plot(lab, "product")
  #point[SMs × lanes × 2 FLOPs × the clock. This card is an A100.]
][
  Go from left to right, zooming in. A card is a set of equal SMs. An SM has some number of lanes. A
  lane can start one FMA, which is two FLOPs, in each cycle. The peak assumes that every lane does
  so in every cycle, and that the program needs nothing else. Advertisements call SMs × lanes "CUDA
  cores".
]

#slide[The lanes depend on the design and the precision][
  #canvas(760, 308, {
    let designs = (
      ([7.0: V100], 128, 64, 32),
      ([7.5: T4, RTX 2060], 128, 64, 2),
      ([8.0: A100], 256, 64, 32),
      ([8.9: L4, RTX 4090], 128, 128, 2),
      ([9.0: H100, H200], 256, 128, 64),
    )
    words(0, 12, [*compute capability*], side: left)
    for (col, (x, name)) in ((180, [fp16]), (450, [fp32]), (630, [fp64])).enumerate() {
      words(x, 12, strong(name), side: left)
      for (row, design) in designs.enumerate() {
        let (lanes, y) = (design.at(col + 1), 36 + 56 * row)
        let (down, across) = (calc.min(lanes, 8), calc.ceil(lanes / 8))
        cells(x, y, down, across, 6, 5.5, fill: pale(col))
        words(x + 6 * across + 8, y + 22, lanes, side: left)
        if col == 0 { words(0, y + 22, design.first(), side: left) }
      }
    }
  })
  #caption[Each small square is a lane of one SM. There is no rule: look it up.]
][
  The compute capability names the design of the SM, and is not a version of the software. Ask for a
  pattern, and let the room fail to find one: from 8.0 to 8.9, one column doubles, one halves and
  one all but vanishes. Cards for games keep just enough fp64 for programs to run.
]

#example[The RTX 2060 Super][
  #flow(
    ([*34* SMs], [from the data sheet]),
    ([× *64* lanes], [capability 7.5, fp32]),
    ([× *2* FLOPs], [an FMA]),
    ([× *1650* MHz], [the listed boost clock]),
  )
  #figures(([7,180,800 MFLOPS = 7.181 TFLOPS], [That is the listed peak, to the last digit.]))
  #point[Which of the four factors could be wrong by 2%?]
][
  Write the unit beside each factor and cancel. Megahertz in gives megaFLOPS out. Then put the
  question at the bottom. Three of the factors are whole numbers that are built into the chip, so
  only one is left.
]

#slide[The clock is not a constant][
  #canvas(760, 240, {
    arrow((60, 210), (750, 210), colour: grey)
    arrow((60, 210), (60, 4), colour: grey)
    words(52, 16, [MHz], side: right)
    words(750, 228, [time (a sketch)], side: right)
    wire((60, 90), (740, 90), stroke: dashed)
    words(740, 74, [the listed boost clock], side: right)
    wire(
      (60, 186), (150, 186), (160, 50), (380, 50), (395, 70), (420, 76), (440, 126), (520, 120),
      (600, 130), (740, 124), stroke: 3pt + blue,
    )
    words(104, 170, [idle])
    words(270, 32, [cool, with power to spare])
    words(590, 150, [at its limit of power or heat])
  })
  #point[Turn the product round: a measured rate gives the _implied clock_.]
][
  The card chooses its own clock many times a second. The listed figure is a typical one, and
  neither a floor nor a ceiling. The implied clock is the lowest that could have given a measured
  rate. A few percent over the listed one means that the card was boosting, which solves the puzzle.
  Students work out the two clocks themselves.
]

#question[Boosting, or a slip?][
  A T4 has 40 SMs, each with 64 fp32 lanes, and lists 1590 MHz. \
  Your program says that it ran at *16,200 GFLOPS* in fp32.
  #choices[It was boosting.][The rate is wrong.][It has more lanes.]
][
  B. The card does 40 × 64 × 2 = 5,120 FLOPs a cycle, so 16,200 GFLOPS implies 3,164 MHz. That is
  1.99 times the listed clock, and no card boosts that far. A factor of almost exactly two points to
  the count, or to a timer that missed half of the work. Give the room time to do the division.
]

#slide[Tensor cores, and the asterisk][
  #beside(widths: (auto, 1fr), canvas(300, 250, {
    let values = (
      (3, 0, 0, 1, 0, 2, 5, 0), (0, 4, 7, 0, 6, 0, 0, 1), (2, 0, 8, 0, 0, 0, 3, 9),
      (0, 0, 1, 5, 4, 2, 0, 0),
    )
    matrix(4, 50, [two zeros in every four], values, fill: (row, col) => {
      if values.at(row).at(col) == 0 { faint } else { pale-blue }
    })
    for half in range(2) { outline-box(4 + 144 * half, 50, 144, 144) }
    words(148, 224, [The grey products are skipped, \ and counted as done.])
  }), rows(
    "lr",
    ([card], [fp16 TFLOPS, as listed]),
    ([V100], [125]),
    ([T4], [65]),
    ([A100], [624\*]),
    ([L4], [242\*]),
    ([H100], [1,979\*]),
  ))
  #point[\* With sparsity. For ordinary, _dense_ matrices the peak is half.]
][
  Tensor cores multiply small matrices, and do nothing else. From capability 8.0 they can skip zeros
  that come in this exact pattern, and the headline figure assumes that they do. Almost no matrix
  that a student meets has it. The asterisk is often in small print, or lost when the figure is
  quoted.
]

#slide[From a data sheet to one SM][
  #flow(
    ([the listed \ figure], [÷ 2, if it has \ an asterisk]),
    ([the dense \ figure], [÷ the SMs, \ ÷ the clock]),
    ([FLOPs of an SM \ in a cycle], [the nearest \ power of two]),
  )
  #rows(
    "lll",
    ([format], [rate], [from capability]),
    ([tf32], [half of fp16's], [8.0]),
    ([int8], [twice fp16's], [7.5]),
  )
][
  The figure for one SM and one cycle is the one worth keeping, since it belongs to the design and
  holds at any clock. Sheets round, so expect to land within 1% of a power of two. tf32 is a float
  of which only 11 significant bits are used. A GeForce halves fp16 and tf32 again when it keeps its
  sums in fp32. Leave the division for each card to the lab.
]

#example[Memory has a peak too][
  #canvas(760, 170, {
    words(110, 40, [memory clock], side: right)
    let edges = range(9).map(i => 130 + 76 * i)
    wire(..edges.enumerate().map(((i, x)) => {
      if calc.even(i) { ((x, 60), (x, 20)) } else { ((x, 20), (x, 60)) }
    }).sum(), stroke: 2.5pt + blue)
    words(110, 112, [one wire], side: right)
    for (i, x) in edges.slice(0, -1).enumerate() {
      cell(x, 94, 76, 36, pale(calc.quo(i, 2)), [bit])
      arrow((x, 64), (x, 92), colour: grey)
    }
    words(434, 154, [A bit on each edge of the clock: the _double data rate_.])
  })
  #figures(([5120 ÷ 8 × 2 × 1215 MHz = 1,555 GB/s], [an A100, whose bus has 5120 wires]))
  #point[A GB is 10⁹ bytes. Sizes come in GiB, of 2³⁰, and rates never do.]
][
  It is a product again: wires, turned into bytes, times two for the two edges, times the clock. The
  clock here is the memory's, as CUDA reports it, and not the SMs'. The bus is shared by reads and
  writes, so this is the limit for the two together.
]

#predict[Three predictions][
  + At what clock did the RTX 2060 Super run? \ And the GTX 1650, which has 16 SMs and lists 1560
    MHz?
  + An RTX 4090 has 128 SMs at 2520 MHz. A V100 is five years older, with 80 at 1530. Which is
    faster in fp32, and which in fp64?
  + An H100 lists 1980 MHz for its lanes, but works out its tensor figures at 1830. Why might that
    be?
][
  Give four minutes, and go back to the slide of lanes if asked. The puzzle's rates were 7.347 and
  3.5 TFLOPS. `peaklab peak --card NAME` checks the first two with no GPU. The next slide holds the
  evidence for the third.
]

#slide(from: peaks)[Theory beside measurement][
  #let wanted = ("fma-fp64", "fma-fp32", "fma-fp16", "mma-fp16", "wgmma-fp16", "dram-read")
  #rows(
    "lrrrr",
    ([probe], [theory], [measured], [clock, MHz], [share at that clock]),
    ..peaks.rows.filter(row => row.probe in wanted).map(row => (
      raw(row.probe),
      num(row.theory, digits: 1),
      [#num(row.rate, digits: 1) #row.unit],
      str(row.clock_mhz),
      [#num(row.percent, digits: 1)%],
    )),
  )
  #point[`peaklab peak` measures your own card in the same way.]
][
  The `fma` rows use the lanes, and show that a peak is no fiction: a good loop comes very close.
  Rows with `mma` in their name use the tensor cores, through the instructions of labs 12 and 14.
  Have the room read down the clock column. Why a rate can be well below its theory while its share
  is high is the handout's third question, so leave it open.
]

#assignment(lab)[
  Write the six functions in `peak.c`, in plain C.
  - Each factor has its own function, so the grader can name the wrong one.
  - The tables that you need are in the handout.
  - Check: an A100 has 19.5 TFLOPS in fp32, and 311.9 in dense fp16.
][
  It takes about an hour. The starter gives every SM 128 lanes, as many real programs do. Point out
  that a capability which is not in the table must give 0, and ask students to think about why. The
  stretch task adds their own card to `peaklab`.
]
