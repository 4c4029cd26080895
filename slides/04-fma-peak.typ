#import "lib/kit.typ": *

#let lab = "04-fma-peak"
#let starter = recording(lab, "starter.csv")
#let reference = recording(lab, "reference.csv")
#let fp32 = pick(starter, task: "fma_fp32")
#let peak = fp32.peer_rate

#show: lab-deck.with(lab, [Keeping every lane busy in every cycle], [
  This is the first lab about making a kernel fast, and it uses no memory to speak of, so that one
  idea stands alone: a pipeline needs independent work. Little's law, which says how much, returns
  in labs 05, 11 and 13. The worked examples are for an H100. Allow about 45 minutes.
])

#puzzle(from: starter)[A kernel that only multiplies and adds][
  ```c
  for (int step = 0; step < steps; step++)
      v = fmaf(v, v, c);    // v * v + c: one instruction, two FLOPs
  ```
  #figures(
    (num(peak), [GFLOPS, the card's peak]),
    (num(fp32.rate), [GFLOPS, with 128 threads on each SM]),
  )
  #point[Where did the other #percent(peak - fp32.rate, peak) go?]
][
  An H100's SM has 128 lanes, so the starter gives each lane a thread of its own. That is the right
  way to fill a CPU. There is no memory traffic in the loop, and the count and the timer are right.
  Ask for guesses, and ask what simple fraction the result is near.
]

#slide[A launch, as the hardware sees it][
  #canvas(760, 290, {
    words(0, 30, [a _grid_ \ of blocks], side: left)
    cells(
      120, 10, 1, 10, 63, 40,
      fill: (_, b) => if b < 6 { pale-blue } else { faint },
      label: (_, b) => b,
    )
    words(624, 66, text(grey)[these wait for room])
    words(0, 140, [each runs \ on one SM], side: left)
    for sm in range(3) {
      let x = 120 + 130 * sm
      cell(x, 100, 118, 80, paper, none)
      words(x + 94, 166, [SM])
      cells(x + 7, 108, 1, 2, 52, 40, fill: pale-blue, label: (_, i) => 2 * sm + i)
      arrow((x + 59, 52), (x + 59, 98))
    }
    outline-box(127, 108, 52, 40)
    wire((127, 148), (120, 220), stroke: dashed)
    wire((179, 148), (179, 186), (750, 220), stroke: dashed)
    words(0, 246, [in _warps_ of \ 32 threads], side: left)
    for warp in range(4) {
      cells(120 + 160 * warp, 222, 2, 16, 9.4, 14, fill: pale-orange)
      words(195 + 160 * warp, 268, [#(32 * warp) to #(32 * warp + 31)])
    }
  })
  #point[_Occupancy_ is the share of an SM's 2048 places for threads that is filled.]
][
  The programmer chooses the blocks and their threads. The hardware deals blocks to SMs while they
  have room, and cuts each block into warps. A block never moves. The threads of a warp execute an
  instruction together, each on its own values. The limit of 2048 is an H100's, and a T4's is 1024.
]

#slide[Each scheduler must start an FMA in every cycle][
  #sm-diagram()
  #point[132 SMs × 128 lanes × 2 FLOPs × 1.98 GHz = 66,900 GFLOPS, on an H100]
][
  An SM deals its warps among four schedulers. In a cycle, a scheduler can issue one instruction
  from one of its warps, and that fills its 32 lanes. So the peak leaves no room at all: any cycle
  in which a scheduler issues nothing, or issues something other than an FMA, is lost. Those are
  today's two ideas.
]

#slide[A lane is a pipeline, four cycles long][
  #timeline(
    12,
    axis: [cycles],
    ([one chain], ..range(3).map(i => (4 * i, 4, pale-blue, [step #(i + 1)]))),
    ([],),
    ..range(4).map(chain => (
      [chain #"ABCD".at(chain)],
      ..range(2).map(i => (chain + 4 * i, 4, pale(chain), [step #(i + 1)])),
    )),
    pitch: 42,
  )
  #point[It can start an FMA in every cycle, if that FMA needs no unfinished result.]
][
  Separate latency, which is how long one FMA takes, from throughput, which is how often one can
  start. In our loop each step needs the one before, so the steps form a chain, and the top row
  starts one FMA in four cycles. Four chains that have nothing to do with each other overlap. A
  laundry with a washer and a dryer is the usual comparison.
]

#slide[What the scheduler starts in each cycle][
  #plot(lab, "issue-slots")
][
  This is the same picture from the scheduler's side, with a box for each issue slot. White boxes
  are cycles in which no warp is ready. The scheduler does not care whether the next FMA comes from
  another warp or from the same one, so there are two ways to fill the gaps.
]

#example[Little's law][
  #point[operations in flight = latency × throughput]
  #beside(widths: (auto, 1fr), canvas(340, 200, {
    cells(60, 30, 4, 16, 17, 36, fill: (row, _) => if row == 0 { pale-blue } else { white })
    words(196, 12, [128 lanes, in groups of 8])
    words(52, 102, [4 \ cycles], side: right)
    words(196, 190, [the starter fills one row])
  }))[
    - An SM needs 4 × 128 = *512*.
    - It has threads × chains in a thread.
    - The starter has 128 × 1 = *128*.
    - So it cannot pass *25%* of the peak.
  ]
][
  The law holds for any pipeline or queue: a shop that serves 2 people a minute, each for 5 minutes,
  has 10 people in it. Think of the SM as a rectangle of 512 places, all of which must be full. This
  accounts for nearly all of the puzzle on an H100. A card with 64 lanes an SM needs only 256, so
  there the starter comes nearer.
]

#slide[Two ways to have more in flight][
  #canvas(760, 200, {
    words(180, 10, [*more threads*, with one chain each])
    for warp in range(4) {
      cell(10 + 88 * warp, 30, 78, 164, paper, none)
      words(49 + 88 * warp, 44, [warp])
      cells(33 + 88 * warp, 62, 4, 1, 32, 30, fill: pale(warp), label: (step, _) => step + 1)
    }
    words(580, 10, [*more chains* in each thread])
    cell(490, 30, 180, 164, paper, none)
    words(580, 44, [warp])
    for chain in range(4) {
      cells(501 + 42 * chain, 62, 4, 1, 32, 30, fill: pale(chain), label: (step, _) => step + 1)
    }
  })
  - More threads take only a larger launch.
  - A warp issues in order, so its independent FMAs must stand side by side.
][
  Both give the scheduler four chains, and both can earn full marks. The second needs care: a GPU
  does not look ahead for other work, as a CPU does. Finishing one element and then starting the
  next is still one chain at a time. The chains have to take their steps in turn, with their values
  in registers.
]

#question[Which change doubles the speed?][
  An H100's SM runs 4 warps, with one chain in each thread.
  #choices(
    [Step two elements \ in turn.],
    [Finish one element, \ then do a second.],
    [Take twice as \ many steps.],
  )
][
  A, which puts 256 FMAs in flight in place of 128. C doubles the work and the time, and leaves the
  rate alone. B looks like two chains, but the second starts only when the first has ended, so there
  is never more than one in flight. B is what the starter does already.
]

#slide[A loop is instructions too][
  #let trip(start, fmas) = (
    ..range(fmas).map(i => (start + i, 1, pale-blue, [F])),
    ..([+], [<], [↑]).enumerate().map(((i, sign)) => (start + fmas + i, 1, pale-red, sign)),
  )
  #timeline(
    20,
    axis: [issue slots],
    pitch: 52,
    ([u = 1], ..range(5).map(i => trip(4 * i, 1)).sum()),
    ([u = 2], ..range(4).map(i => trip(5 * i, 2)).sum()),
    ([u = 7], ..range(2).map(i => trip(10 * i, 7)).sum()),
    names: 70,
  )
  Each trip adds to the counter, compares it and branches. `#pragma unroll` puts more FMAs in a
  trip.
  #point[With u FMAs in a trip, at most u ÷ (u + 3) of the slots do FLOPs.]
][
  Blue slots are FMAs, and red ones are the loop. Count along each row: 25%, 40% and 70%. More warps
  do not help here, since the scheduler is already busy in every cycle, only with the wrong things.
  Unrolling copies the body, and the compiler deals with any steps left over.
]

#predict[What share of an H100's peak?][
  #rows(
    "cccc",
    ([], [warps on an SM], [chains in a thread], [FMAs in a trip]),
    ([*a*], [12], [1], [over 100]),
    ([*b*], [4], [4], [over 100]),
    ([*c*], [64], [1], [4]),
  )
  #point[Check both limits for each, and take the lower.]
][
  Give three minutes. These are the handout's predictions. Remind the room that a warp is 32
  threads. The next two slides show the sweeps that hold the answers, so students can mark
  themselves, or you can leave that for the lab.
]

#slide[Only the product matters][
  #plot(lab, "in-flight")
][
  The dashed line is Little's law for 512 in flight, with nothing fitted. It bends only because the
  axis is logarithmic. Marks of different shapes lie on top of each other: threads and chains are
  interchangeable. One mark lies far below the line. Point at it, and leave it, since it is the
  handout's first question.
]

#slide[The loop costs what we counted][
  #plot(lab, "unroll")
][
  Here every SM is full of warps, so latency is out of the way. The dashed line is u ÷ (u + 3),
  again with nothing fitted. Each doubling gains less than the last. Ask why one would not unroll
  without limit: the code grows, and instructions have to be fetched too.
]

#slide[Other precisions][
  #canvas(760, 170, {
    for (row, (name, parts, note)) in (
      (`double`, ((400, pale-green, [64 bits, in two registers]),), [64 lanes]),
      (`float`, ((200, pale-blue, [32 bits]),), [128 lanes]),
      (`__half2`, ((100, pale-orange, [16 bits]),) * 2, [256, if every FMA works on a pair]),
    ).enumerate() {
      words(100, 26 + 56 * row, name, side: right)
      for (i, (width, fill, label)) in parts.enumerate() {
        cell(116 + i * width, 4 + 56 * row, width, 44, fill, label)
      }
      words(756, 26 + 56 * row, note, side: right)
    }
  })
  - `__hfma2` does two fp16 FMAs in one instruction.
  - When `n` is odd, the last element has no partner.
  - Make the pair of `c` on the host. The handout asks you why.
][
  The lanes are those of an H100's SM. Cards for games have just 2 for fp64. The same law holds in
  each precision, with its own latency and throughput. The last point is a real oddity of the
  compiler, which students track down by reading the assembly with `peaklab asm`.
]

#assignment(lab, from: reference)[
  #rows(
    "llr",
    ([file], [what to do], [the reference, of the peak]),
    ..(
      ("fma_fp32", [enough in flight, then the loop]),
      ("fma_fp64", [the same in `double`]),
      ("fma_fp16", [the same in pairs]),
    ).map(
      ((task, what)) => (raw(task + ".cu"), what, percent(pick(reference, task: task).ratio, 1)),
    ),
  )
  Results are compared bit for bit, so every step has to be taken.
][
  It takes about two hours. The starters are right already, so being right earns nothing, but
  nothing counts without it. The speed that the grader predicts for an H100 earns 60 points with no
  GPU, all of them at 0.82 of the reference's. Reaching 90% of the reference's measured speed earns
  the other 40.
]
