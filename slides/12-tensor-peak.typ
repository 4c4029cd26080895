#import "lib/kit.typ": *

#let lab = "12-tensor-peak"
#let starter = recording(lab, "starter.csv")
#let reference = recording(lab, "reference.csv")
#let (slow, fast) = (starter, reference).map(file => pick(file, task: "wmma_fp16"))
#let best = recording(lab, "tensor-chains.csv").rows.sorted(key: row => row.tflops).last()
#let clock-mhz = calc.round(best.clock_mhz / 50) * 50 // as in the handout

// The operands of mma.sync. Each has its name, its rows, and for a cell its piece, lane and
// register.
#let word-of(piece, row, col) = (
  piece: piece, lane: 4 * calc.rem(row, 8) + calc.rem(col, 4), register: piece,
)
#let operands = (
  (
    [`a`: 16 rows of 8 words], 16,
    (row, col) => word-of(calc.quo(row, 8) + 2 * calc.quo(col, 4), row, col),
  ),
  ([`b`: 8 rows of 8 words], 8, (row, col) => word-of(calc.quo(col, 4), row, col)),
  ([sums: 16 rows of 8 floats], 16, (row, col) => (
    piece: calc.quo(row, 8),
    lane: 4 * calc.rem(row, 8) + calc.quo(col, 2),
    register: 2 * calc.quo(row, 8) + calc.rem(col, 2),
  )),
)

// With no `lane`, each cell shows the lane that holds it. With one, that lane's cells show their
// registers.
#let fragments(lane: none) = canvas(760, 322, size: 15pt, {
  for (i, (name, rows, holder)) in operands.enumerate() {
    let x = 26 + 256 * i
    words(x + 108, 10, text(size: 19pt, name))
    for col in range(8) { words(x + 27 * col + 13, 32, text(grey, str(col))) }
    for row in range(rows) { words(x - 6, 50 + 17.4 * row, text(grey, str(row)), side: right) }
    cells(x, 42, rows, 8, 27, 17.4, fill: (row, col) => {
      if holder(row, col).lane == lane { navy } else { pale(holder(row, col).piece) }
    }, label: (row, col) => {
      let held = holder(row, col)
      if lane == none { held.lane } else if held.lane == lane {
        text(white, weight: "bold", str(held.register))
      }
    })
  }
})

#show: lab-deck.with(lab, [One instruction, and one matrix product], [
  This is lab 04 again, for another unit: a loop with nothing to load, to see what the hardware can
  do. What is new is that the unit of work is a warp, and that the data has a fixed layout across
  its lanes. The worked examples are for an H100. Allow about 50 minutes.
])

#puzzle(from: (starter, reference))[Ten times the peak][
  Small matrix products, in fp16, with sums in fp32.
  #figures(
    (num(slow.rate), [GFLOPS with FMAs, \ and all that lab 04 taught]),
    (num(fast.rate), [GFLOPS for the same sums, \ on the same card]),
    (num(fast.peer_rate), [GFLOPS, the peak \ at that clock]),
  )
  #point[Where is that speed kept, and who gets the rest?]
][
  The first kernel is at the FMA peak, and the grader gives it nothing. Students met tensor cores as
  a line in lab 03's data sheets, and today they drive one. The gap between the second figure and
  the third is Hopper's own, and is closed in lab 14. On an A100 there is no such gap.
]

#slide[A tensor core multiplies tiles, for a whole warp][
  #canvas(760, 250, size: 20pt, {
    for (x, y, rows, cols, fill, name) in (
      (20, 30, 16, 8, pale-blue, [sums: 16 × 8]),
      (220, 30, 16, 16, pale-orange, [`a`: 16 × 16]),
      (540, 78, 8, 16, pale-green, [`b`: 8 × 16]),
    ) {
      cells(x, y, rows, cols, 12, 12, fill: (row, col) => {
        if (x, row, col) == (20, 3, 5) or (x, row) in ((220, 3), (540, 5)) { navy } else { fill }
      })
      words(x + 6 * cols, y - 16, name)
    }
    words(168, 126, text(size: 30pt)[+=])
    words(476, 126, [× transpose])
    words(380, 240, [Each sum gains a row of `a` times a row of `b`.])
  })
  #point[2 × 16 × 8 × 16 = *4,096 FLOPs* in one instruction. An FMA gives a warp 64.]
][
  An SM has four tensor cores, one for each scheduler. The gain is lab 11's reuse, built in: each
  number that is read from a register serves 8 or 16 products, and there is one instruction to issue
  in place of 64. Both inputs are stored with k along their rows, which is why the transpose
  appears.
]

#slide[The lab's problem: the same product, again and again][
  #canvas(760, 250, size: 20pt, {
    words(80, 12, [`a`: m × k])
    cells(40, 30, 4, 1, 80, 54, fill: (row, _) => if row == 1 { faint } else { white })
    words(290, 12, [`b`: 32 × k])
    cells(250, 30, 4, 1, 80, 27, fill: (row, _) => pale(row))
    words(560, 12, [`c`: m × 32])
    cells(480, 30, 4, 4, 40, 54, fill: (row, col) => if row == 1 { pale(col) } else { white })
    words(185, 110, [× \ transpose])
    arrow((346, 111), (470, 111))
    words(408, 92, [`steps` times])
    words(652, 111, [a warp's \ 16 rows], side: left)
  })
  #point[Load once, loop over the products, and store once.]
][
  A warp's share of `c` is four tiles of 16 × 8, which use one tile of `a` and the four of `b`.
  Multiplying by `steps` would give the same answer, but the aim is to measure the hardware. The
  simulator counts the products, and knows how many there should be. Feeding real data is lab 13.
]

#slide[WMMA: think in warps, and not in threads][
  #flow(
    (text(size: 18pt, `fill_fragment`), [clear the sums]),
    (text(size: 18pt, `load_matrix_sync`), [a tile's corner, and \ the rows' distance]),
    (text(size: 18pt, `mma_sync`), [sums += a × b, \ 16 × 16 × 16]),
    (text(size: 18pt, `store_matrix_sync`), [the sums, \ back to memory]),
  )
  - A tile lies in registers, dealt out over 32 lanes. A lane's share is a _fragment_.
  - Every lane makes the same calls, with the same pointers.
  - No lane may leave early, or take another branch.
][
  These functions, from `mma.h`, hide who holds what. No index in such a kernel depends on the lane,
  which takes some getting used to. A fragment's type says whether its factor lies in memory by rows
  or by columns. Our second factor is the transpose of `b`, so let students think about which that
  is.
]

#slide[Underneath, every operand is made of pieces][
  #beside(widths: (auto, 1fr), canvas(330, 330, size: 20pt, {
    for t in range(4) { words(100 + 64 * t, 12, [t = #t]) }
    for g in range(8) { words(58, 48 + 37 * g, [g = #g], side: right) }
    cells(
      68, 30, 8, 4, 64, 37,
      label: (g, t) => 4 * g + t,
      fill: (g, t) => if 4 * g + t == 6 { orange } else { pale-blue },
    )
  }))[
    Count in _words_ of 32 bits, which is what a register holds.

    A _piece_ is 8 rows of 4 words: one word for each lane.

    #point[Lane 4g + t holds word t of row g.]
  ]
][
  WMMA compiles to the instruction `mma.sync`, whose layout is documented, and lab 13 needs it. It
  looks forbidding in the manual, but it is this one picture repeated. The numbers are lanes, so g
  is lane / 4, and t is lane % 4. In fp16 a word is two neighbouring elements. Keep an eye on
  lane 6.
]

#slide[Who holds what][
  #fragments()
  #caption[Numbers are lanes. The pieces go blue, orange, green, red.]
][
  Each colour is a piece, and in `a` and `b` a register. The trap is in `a`: the second register is
  the bottom left, and not the top right. The sums differ in one way: a lane has two neighbours from
  each piece, so four lanes cover a row of 8. The obvious layout, a run of words for each lane, is
  what the second starter uses, and it gets nonsense.
]

#example[Lane 6 has g = 1 and t = 2][
  #fragments(lane: 6)
  #caption[Its registers. In fp16, word 2 is elements 4 and 5, and word 6 is 12 and 13.]
][
  Have the room find each dark cell from g and t before you point at it. Then notice that the lane
  cannot work out its own sums. Its first is `c[1][4]`, which needs all of row 1 of `a`, and row 4
  of `b`, which lanes 16 to 19 hold. The tensor core does that exchange, and that is why all 32
  lanes must issue together.
]

#question[Who holds `c[10][3]`?][
  A lane has the sums in columns 2t and 2t + 1, of row g and then of row g + 8.
  #choices(
    [lane 9, \ in `sums[3]`], [lane 11, \ in `sums[2]`], [lane 9, \ in `sums[1]`],
    [lane 20, \ in `sums[3]`],
  )
][
  A. Row 10 is g + 8 with g = 2, and column 3 is 2t + 1 with t = 1, so the lane is 4 × 2 + 1. It is
  the second sum of the bottom piece, which is number 3. B takes the column for t, C forgets the top
  piece, and D is the obvious layout. Go back two slides to check.
]

#slide[Narrower numbers make deeper products][
  #canvas(760, 200, {
    words(356, 10, [a row of a tile is always 32 bytes])
    for (row, (name, count)) in (([TF32], 8), ([fp16], 16), ([int8], 32)).enumerate() {
      let y = 34 + 56 * row
      words(86, y + 22, strong(name), side: right)
      cells(
        100, y, 1, count, 512 / count, 44,
        fill: (_, i) => if calc.even(calc.quo(8 * i, count)) { pale-blue } else { pale-orange },
      )
      words(626, y + 22, [k = #count], side: left)
    }
  })
  #point[One layout serves every format, and the rate goes with the depth k.]
][
  Colours alternate by word. A tensor core takes 8 words from each row, whatever is in them, in the
  same time. That is where lab 03's rule came from: tf32 at half of fp16's rate, and int8 at twice.
  So once the fp16 kernel is right, the other two tasks are small changes.
]

#slide[What the speed costs in precision][
  #canvas(760, 220, {
    for (row, (name, exponent, fraction, largest)) in (
      ([fp32], 8, 23, [3 × 10³⁸]),
      ([TF32], 8, 10, [3 × 10³⁸]),
      ([fp16], 5, 10, [65,504]),
    ).enumerate() {
      let (y, x) = (34 + 60 * row, 70 + 18 * (8 - exponent))
      words(56, y + 22, strong(name), side: right)
      cells(x, y, 1, 1 + exponent + fraction, 18, 44, fill: (_, bit) => {
        if bit == 0 { white } else if bit <= exponent { pale-orange } else { pale-blue }
      })
      words(756, y + 22, largest, side: right)
    }
    cell(70 + 18 * 19, 94, 18 * 13, 44, faint, [ignored])
    words(160, 14, [range])
    words(322, 14, [precision])
    words(756, 14, [largest], side: right)
  })
  #point[TF32 has the range of fp32, and the precision of fp16: 11 bits.]
][
  Each box is a bit: the sign, the exponent and the fraction. With the leading 1, which is not
  stored, 10 bits of fraction give 11 significant bits, or about three decimal digits. That is for
  the inputs. The sums are kept in fp32, or in int32 for int8. A TF32 value is an ordinary float in
  memory, so nothing in a program's types shows the loss.
]

#slide[Little's law again][
  #timeline(
    66,
    axis: [cycles],
    pitch: 46,
    names: 80,
    ..range(4).map(
      tile => (
        [tile #tile],
        ..range(2).map(i => (6 * tile + 24 * i, 24, pale(tile), [a product: 24 cycles])),
      ),
    ),
  )
  An H100's tensor core can start an `mma.sync` every 6 cycles.
  #point[Each tile of sums is one chain, as each `v` was in lab 04.]
][
  A product adds to its sums, so the next one on the same tile has to wait for it. Products on
  different tiles are independent, whether they are in one warp or in several. The picture is for
  one tensor core, and an SM has four.
]

#predict[Three predictions][
  + There are 132 SMs at #num(clock-mhz) MHz. What rate do you get from one `mma.sync` every 6 cycles
    on each tensor core? \ The peak is 4,096 FLOPs a cycle for each SM: what share is that?
  + How many chains does an SM need for that rate? What share of the peak do four warps reach, with
    one chain each?
  + You add up 16,384 products of numbers between 0 and 1. Order these by their error: FMAs in fp32;
    TF32; fp16 with sums in fp32; fp16 with sums in fp16.
][
  Give six minutes. The first explains the puzzle's second figure. Take a show of hands on whether
  TF32 beats fp16 in the third. The next two slides check them.
]

#slide[The curve of lab 04, with a lower ceiling][
  #plot(lab, "chains")
][
  Once more it is the product of warps and chains that matters. On an H100 the curve levels
  off at two thirds, and that is no fault of the code. On an A100 a loop like this has been measured
  at 311.2 of 311.9 TFLOPS. Hopper doubled the tensor cores' rate, and only lab 14's instruction
  gets all of it.
]

#slide[The error of a long sum][
  #plot(lab, "errors")
][
  The axis is logarithmic, so each grid line is ten times the error. Look at where the sums are
  kept, and then at whether the inputs were rounded or cut off. Whether an error of one in ten
  thousand matters depends on the problem, but it must be a choice. The handout's last two questions
  take this up.
]

#assignment(lab, from: reference)[
  #let tasks = (
    wmma_fp16: [from FMAs to WMMA],
    mma_fp16: [mend the loads and the stores],
    mma_tf32: [bring it over, and round],
    mma_int8: [bring it over again],
  )
  #rows(
    "llr",
    ([file], [what to do], [the reference, GFLOPS]),
    ..tasks.pairs().map(((task, what)) => {
      let row = reference.rows.find(row => row.task == task)
      (raw(task + ".cu"), what, if row == none [not on this card] else { num(row.rate) })
    }),
  )
][
  It takes about three hours. The simulator runs tensor instructions, so 60 points need no GPU. On a
  T4 the same code works through smaller instructions, and the simulator grades the TF32 task, which
  that card lacks. For int8 the rate counts integer operations.
]
