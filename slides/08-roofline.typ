#import "lib/kit.typ": *

#let lab = "08-roofline"
#let ridge = recording(lab, "polynomial-ridge.csv")
#let at(kernel, k) = pick(ridge, kernel: kernel, k: k)

#show: lab-deck.with(lab, [Predicting a kernel's limit before you write it], [
  Lab 04 reached the peak of the arithmetic, and lab 05 that of the memory. This lecture joins the
  two in one picture, and then shows where the picture stops being true. It is the centre of the
  course. Allow about 40 minutes.
])

#puzzle(from: ridge)[Thirty-two times the arithmetic][
  Evaluate a polynomial at 67 million points.
  #figures(
    ([#num(at("reference", 1).time_ms, digits: 3) ms], [with degree 1]),
    ([#num(at("reference", 32).time_ms, digits: 3) ms], [with degree 32]),
  )
  #point[How much arithmetic is free?]
][
  After lab 02, someone should suspect that the timer misses the work. Praise that, and say that
  every result was checked. Then ask for guesses at the degree where the time begins to rise. By the
  end of the lecture they can work it out from two numbers on the data sheet.
]

#slide[Arithmetic and memory overlap][
  #timeline(
    12,
    axis: none,
    pitch: 36,
    ([*little* arithmetic],),
    ([memory], (0, 6, pale-blue, [the same bytes])),
    ([lanes], (0, 1, pale-orange, none)),
    ([*more*],),
    ([memory], (0, 6, pale-blue, [the same bytes])),
    ([lanes], (0, 5, pale-orange, [still hidden])),
    ([*much more*],),
    ([memory], (0, 6, pale-blue, [the same bytes])),
    ([lanes], (0, 11, pale-orange, [now this is the time])),
    names: 150,
  )
][
  While some warps wait for memory, others compute. So the two times do not add up: the kernel takes
  as long as the longer bar. In the first two cases the lanes have time to spare, and more
  arithmetic costs nothing. This needs enough work in flight, as in labs 04 and 05.
]

#slide[One number says which is longer][
  #point[_arithmetic intensity_ = FLOPs ÷ bytes read and written]
  #flow(
    ([memory], [delivers so many \ bytes a second]),
    ([the kernel], [does so many FLOPs \ with each byte]),
    ([the lanes], [can do no more \ than their peak]),
  )
  #point[the roof = the lower of (intensity × bandwidth) and (the peak)]
][
  Check the units: FLOPs a byte, times GB/s, is GFLOPS. The intensity belongs to the kernel, and you
  count it from the source as in lab 01. The bandwidth and the peak belong to the card, and come
  from lab 03. Nothing has to be run.
]

#slide[The roofline][
  #roofline-sketch((200, 176, [as good as it can be], left), (520, 160, [room to improve], left))
  #point[Judge a kernel by the roof above it, and not by the peak.]
][
  Both axes are logarithmic. The slope is the memory, the flat is the lanes, and the corner is the
  ridge. The two dots have almost the same GFLOPS. The left one is finished, unless it can be moved
  to the right by doing more with each byte. The right one is wasting most of the card.
]

#example[The triad on a T4][
  #rows(
    "lll",
    ([], [from], [result]),
    ([the ridge], [8,140 GFLOPS ÷ 320 GB/s], [25 FLOPs a byte]),
    ([the triad's intensity], [2 FLOPs ÷ 12 bytes], [0.17, so memory-bound]),
    ([its roof], [320 GB/s × 2 ÷ 12], [*53 GFLOPS*]),
  )
  #point[A triad at 50 GFLOPS reaches 0.6% of the peak, and is nearly perfect.]
][
  Do it in this order each time: the card's ridge, the kernel's intensity, and then the roof on that
  side. The ridge says that a T4 must do about 100 FLOPs with every float that it moves to keep its
  lanes busy. Few kernels do.
]

#question[Which upgrade helps?][
  A card has 20,000 GFLOPS and 1,000 GB/s. \ Your kernel does 16 FLOPs a byte, and is at its roof. \
  How much faster is it on a card with *twice the bandwidth*?
  #choices[not at all][by a quarter][twice]
][
  B. The ridge is at 20, so the kernel is memory-bound, at 16,000 GFLOPS. Twice the bandwidth would
  feed 32,000, but the lanes stop at 20,000. The ridge has moved to 10, and the same kernel is now
  compute-bound. Removing one limit only takes you to the next.
]

#slide[A kernel with a dial for its intensity][
  ```c
  float value = c[0];
  for (int j = 1; j <= k; j++)
      value = fmaf(value, x[i], c[j]);    // Horner's rule
  ```
  #canvas(760, 130, size: 20pt, {
    cell(0, 44, 110, 44, pale-blue, [read `x[i]`])
    for (i, name) in (`c[1]`, `c[2]`, none, `c[k]`).enumerate() {
      let x = 140 + 125 * i
      arrow((x - 28, 66), (x - 2, 66))
      cell(
        x, 44, 95, 44, if name == none { white } else { pale-orange },
        if name == none [. . .] else [FMA],
      )
      if name != none {
        words(x + 47, 10, name)
        arrow((x + 47, 22), (x + 47, 42))
      }
    }
    arrow((612, 66), (638, 66))
    cell(640, 44, 118, 44, pale-blue, [write `y[i]`])
    words(380, 114, [The degree k changes the FLOPs, and leaves the bytes alone.])
  })
][
  Horner's rule writes 2x² + 3x + 4 as (2x + 3)x + 4, with one FMA for each degree. At x = 5 that is
  2, then 13, then 69. Turning k from 1 to 1024 walks the kernel along the roofline. Students work
  out the intensity themselves, as the first function of the model.
]

#slide[Each memory has a slope of its own][
  #canvas(760, 270, size: 20pt, {
    arrow((80, 240), (750, 240), colour: grey)
    arrow((80, 240), (80, 4), colour: grey)
    words(750, 258, [FLOPs a byte], side: right)
    words(72, 16, text(size: 18pt)[GFLOPS], side: right)
    wire((90, 140), (300, 40), (460, 40), stroke: 3pt + green)
    wire((90, 216), (460, 40), (740, 40), stroke: 3.5pt + blue)
    words(180, 72, text(green)[L2])
    words(380, 108, text(blue)[DRAM])
    dot(200, 126)
    wire((208, 130), (300, 180))
    words(306, 186, [small arrays, timed again and again], side: left)
  })
  #point[Above the roof? You have measured a cache, or miscounted.]
][
  This is a sketch. The roofline is about bytes that cross one boundary, and we usually mean the one
  to DRAM. If all of a kernel's arrays fit in L2 together, they stay there from one timed run to the
  next, and the green roof applies. Lab 05's plot of sizes showed the same thing.
]

#slide[A roof is not a promise][
  In a cycle, an H100's SM can do four warps' FMAs, and only one warp's load.
  #timeline(
    8,
    axis: [cycles],
    pitch: 36,
    ([loads], ..range(8).map(i => (i, 1, pale-blue, `c[j]`))),
    ..range(4).map(scheduler => (
      if scheduler == 0 [FMAs] else [],
      ..range(8).map(
        i => if calc.rem(i, 4) == scheduler {
          (i, 1, pale-orange, [FMA])
        } else { (i, 1, white, none) },
      ),
    )),
    names: 80,
  )
  #point[The starter loads `c[j]` for every FMA. Use each fetch more than once.]
][
  The roofline knows two limits, and a kernel can meet a third first. These loads cost no DRAM
  traffic, since all threads want the same few floats, but the SM has to carry them out. The top row
  is full, while the lanes mostly stand idle. If a thread has several points, one fetch can serve
  them all.
]

#slide[Constant memory hands one value to a whole warp][
  #canvas(760, 200, {
    for (x, name, addresses) in (
      (0, [one address: *one turn*], 1), (400, [four addresses: *four turns*], 4),
    ) {
      words(x + 180, 10, name)
      cells(
        x + 60, 32, 1, 4, 60, 36,
        fill: (_, i) => if i < addresses { pale(i) } else { white },
        label: (_, i) => raw("c[" + str(i) + "]"),
      )
      for lane in range(8) {
        let i = calc.rem(lane, addresses)
        wire((x + 90 + 60 * i, 68), (x + 26 + 44 * lane, 140))
        cell(x + 6 + 44 * lane, 140, 40, 34, pale(i), lane)
      }
      words(x + 180, 190, text(grey)[lanes])
    }
  })
  - `__constant__` declares up to 64 KB that kernels can only read.
  - It has a cache and a path of its own. The host fills it.
][
  It suits a small table that every lane reads at the same place at the same time, such as these
  coefficients. It is the wrong home for a table that each lane indexes with its own data, since
  different addresses are served one after another. The handout shows the call that fills it.
]

#slide[Spend few instructions outside the loop][
  ```c
  if (is_whole) {    // one test for all of the block's points
      // 8 loads of a float4
  } else {           // only the last block
      // 32 loads of a float, with a test for each
  }
  ```
  - A thread has 32 points, so a fetch of `c[j]` serves 32 FMAs.
  - The stores take the same two paths.
  #point[Past the ridge, loads, stores and tests take issue slots from the FMAs.]
][
  Once the loop is nearly all FMAs, what is left is outside it. Each point costs an address, a load,
  a store and two tests against `n`. Lab 05 used `float4` to put more bytes in flight, and here it
  also saves instructions. The whole block takes the same branch, so no warp diverges on it. This is
  the last step of the task, and the points for measured speed need it.
]

#predict[Three predictions][
  An H100 has a peak of 66,900 GFLOPS, and a bandwidth of 3,352 GB/s.
  + What are the roofs at k = 1, 16 and 128? At which k is the ridge?
  + At what rate does the starter level off?
  + A kernel reads 2 addresses of constant memory in each warp. What becomes of its rate with 4, and
    with 8? What if the same reads were of global memory?
][
  Give five minutes, and ask for a sketch of the roofline with the three points on it. The first
  answers the puzzle. The next slide checks the first two, and the third is in
  `measured/polynomial-sources.csv`.
]

#slide[Crossing the ridge][
  #plot(lab, "ridge")
][
  Follow the reference up the slope, where the time does not change, and round the corner. The
  starter levels off early, at its third limit. With 4 or 8 points for each thread, constant memory
  has a cliff at k = 512, which is in `polynomial-sources.csv` and not in this plot. Do not explain
  it: it is the handout's fourth question, and a reason to measure.
]

#slide[What to do depends on where you are][
  #rows(
    "ll",
    ([the kernel is], [so]),
    ([on the slope], [move fewer bytes: reuse them, narrow them, fuse kernels]),
    ([under the slope], [coalesce, and put more bytes in flight (labs 05 and 06)]),
    ([under the flat], [hide latency, and cut other instructions (lab 04)]),
    ([on the flat], [do fewer FLOPs, or use tensor cores (labs 09 and 12)]),
    ([above the roof], [check the count, the timer and the cache (labs 01 and 02)]),
  )
][
  This is the table to keep. The value of the model is mostly in the work that it rules out: tuning
  the arithmetic of a kernel on the slope cannot gain anything. `peaklab roofline` draws the roofs
  of the students' own card, or of a named one with `--card`.
]

#assignment(lab, from: ridge)[
  + `model.c`: the roofline, as five functions of plain C.
  + `polynomial.cu`: 8 points a thread, unrolling, and constant memory. \ Then 32 points, moved as
    `float4`, with one bounds test for the block.
  At k = 128, go from *#num(at("starter", 128).gflops) GFLOPS* to the reference's
  *#num(at("reference", 128).gflops)*.
][
  It takes about two hours. `model.c` earns 40 points and the kernel's predicted speed 36, both with
  no GPU. The measured speed earns 24, which takes the last step. Results are compared bit for bit,
  so each element's FMAs must keep their order. There are k + 1 coefficients, which is easy to get
  wrong by one.
]
