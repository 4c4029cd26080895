#import "lib/kit.typ": *

#let lab = "01-count-flops"
#let timings = recording(lab, "count-times.csv")
#let ms(sizes) = num(pick(timings, sizes: sizes).time_ms, digits: 2)

#show: lab-deck.with(lab, [A rate is work over time. First, the work.], [
  No CUDA is written in this lab, and no GPU is needed. By the end, students should be able to count
  the FLOPs and bytes of a kernel from its source, and to recognise a miscount from the factor that
  it leaves. Allow about 35 minutes.
])

#puzzle[One loop, one kind of card, two results][
  A GTX 275 can do *672 GFLOPS*: billions of floating-point operations a second.
  Two people time the same loop of multiplies and adds.
  #figures(([8], [GFLOPS, says the first]), ([671.8], [GFLOPS, says the second]))
  #point[The arithmetic was the same. What had changed?]
][
  Both figures were reported in public, and are not our measurements. Collect guesses on the board.
  Most will be about the compiler or the hardware. Leave them there: it turns out that nothing was
  wrong with either, and we come back to it in a few slides.
]

#slide[Read a kernel as the body of a loop][
  ```c
  __global__ void axpy(float *y, const float *x, float a, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n)
          y[i] = a * x[i] + y[i];
  }
  ```
  #canvas(760, 110, {
    for block in range(3) {
      words(122 + block * 256, 12, [block #block])
      cells(2 + block * 256, 28, 1, 6, 40, 40, label: (_, t) => 6 * block + t, fill: (_, t) => {
        if 6 * block + t < 15 { pale-blue } else { faint }
      })
    }
    words(380, 94, [Each thread has its own `i`. With `n` = 15, the grey ones do nothing.])
  })
][
  A kernel runs once in each thread, and threads are started in blocks of equal size. The first line
  only numbers them. So the work of a launch is the work of one thread, times the threads that get
  past the `if`. Here that is 15, and not 18.
]

#slide[What counts][
  #rows(
    "lcl",
    ([operation], [FLOPs], []),
    ([add, subtract or multiply], [1], []),
    (`a * b + c`, [*2*], [one instruction: a fused multiply-add, or FMA]),
    ([divide, `sqrtf`, `sinf`], [1], [by convention; each takes several instructions]),
    ([arithmetic on indices], [0], [not floating-point]),
    ([compare, load, store], [0], []),
  )
  #point[Bytes: 4 for each float read from an array, and 4 for each written.]
][
  These are conventions, and their value is that everyone shares them. The FMA is the one to stress:
  data sheets count it as two, so a count of one can never pass half of the peak. A FLOP count is
  not a cost. Index arithmetic and divides take real time, and the count ignores that on purpose.
]

#example[Count one thread, then multiply][
  #beside(widths: (1.1fr, 1fr), canvas(380, 250, {
    for (x, name) in ((0, `u[i]`), (100, `v[i]`), (250, `w[2 * i]`)) {
      cell(x, 0, if x == 250 { 100 } else { 80 }, 34, pale-blue, name)
    }
    arrow((40, 34), (70, 68))
    arrow((140, 34), (110, 68))
    cell(20, 70, 140, 34, pale-orange, [subtract: *1*])
    arrow((70, 104), (140, 138))
    arrow((110, 104), (180, 138))
    arrow((300, 34), (230, 138))
    cell(115, 140, 140, 34, pale-orange, [FMA: *2*])
    arrow((185, 174), (185, 208))
    cell(135, 210, 100, 34, pale-blue, `out[i]`)
  }))[
    With n = 1000, in 0.002 ms:
    - 3 × 1000 = *3,000 FLOPs*
    - 4 × 4 × 1000 = *16,000 bytes*
    - 3,000 ÷ 0.000002 s ÷ 10⁹ \ = *1.5 GFLOPS*
  ]
  ```c
  out[i] = (u[i] - v[i]) * (u[i] - v[i]) + w[2 * i];
  ```
][
  Draw the graph as you read the line. The difference is written twice and worked out once. The
  multiply and the add make one FMA. `2 * i` is an index, and counts nothing. Orange boxes are
  FLOPs, and blue ones are 4 bytes each. Make a show of turning milliseconds into seconds, since
  that slip is a factor of 1,000.
]

#question[How many FLOPs in a thread?][
  ```c
  const float p = in[3 * i + 1];
  const float q = in[3 * i + 2];
  if (p > q)
      count[i / 32] = i;
  out[i] = (p * q + 1.0f) / (p - q);
  ```
  #choices[3][4][5][10]
][
  B: an FMA is 2, the subtraction 1, and the divide 1. A counts the FMA as one. C also counts the
  comparison. D counts the comparison and all five operations on indices. Ask a voter for each to
  say how they got there, since each is a miscount that people really publish.
]

#slide[Back to the puzzle: count what ran][
  #canvas(760, 190, {
    words(180, 10, [the first program: one block])
    cells(0, 30, 3, 10, 36, 46, fill: (row, col) => if row + col == 0 { orange } else { white })
    words(580, 10, [the second: a block on each SM])
    cells(398, 30, 3, 10, 36, 46, fill: orange)
  })
  A block runs on one _streaming multiprocessor_, or SM. The GTX 275 has 30.
  #point[30 for the idle SMs × 2 for an FMA counted as one = *60*, of a gap of 84.]
][
  One slip was in the launch, and one in the count. Together they turn 8 into 480, which is most of
  the way to 672 and not all of it. Say so: an honest account names what it has not explained. Lab
  04 shows other ways for a loop of FMAs to fall short.
]

#slide[Useful work, and executed work][
  #plot(lab, "padding")
  #point[Quote the useful FLOPs. Use the executed ones to explain the time.]
][
  Each of the m × n results needs k FMAs, and those are the useful FLOPs. Fast kernels work in whole
  tiles, here of 16 × 16, and fill what sticks out with zeros. A zero takes as long to multiply as
  any other number. Ask what would happen to a league table that credited executed FLOPs: the most
  wasteful kernel would win.
]

#slide[Counts outgrow an int][
  #canvas(760, 150, {
    let x(bits) = 20 + (bits - 20) * 36
    cell(x(20), 56, x(31) - x(20), 30, pale-green, [fits in an `int`])
    cell(x(31), 56, x(40) - x(31), 30, pale-red, [overflows])
    for (bits, side) in ((22, 128), (25, 256), (28, 512), (31, 1024), (34, 2048), (37, 4096)) {
      arrow((x(bits), 24), (x(bits), 54))
      words(x(bits), 10, side)
    }
    for bits in (20, 25, 31, 35, 40) { words(x(bits), 104, [2#super[#bits]]) }
    words(380, 136, [The FLOPs of a product of square matrices, by their side.])
  })
  ```c
  uint64_t cells = rows * cols;            // an int, widened too late
  uint64_t cells = (uint64_t)rows * cols;  // 64 bits from the start
  ```
  #point[This is how a program comes to report −62 GFLOPS.]
][
  C chooses the type of a product from its operands, and not from where the result goes. A side of
  1024, which is a small matrix for a GPU, already gives 2³¹ FLOPs: one more than an `int` holds.
  The worse case is a count that wraps to a positive number, since nobody notices. The grader tries
  sizes that do this.
]

#slide[A slip leaves its factor behind][
  #rows(
    "rl",
    ([the rate is off by], [look for]),
    ([× ½], [an FMA counted as one; a copy counted one way]),
    ([× 1,000 or ÷ 1,000], [milliseconds for seconds; mega for giga]),
    ([× 0.93], [2³⁰ for 10⁹]),
    ([÷ the number of SMs], [a launch of one block]),
    ([anything, at large sizes only], [overflow]),
  )
  #point[Before you explain a surprising rate, divide it by the one you expected.]
][
  Slips come in bundles, so a ratio of 60 is worth factorising. The grader does the same with wrong
  formulas: it looks for the fewest known slips that account for all of the answers, and names them.
  If none do, it says that the cause is unexplained.
]

#predict(from: timings)[Three predictions][
  + One block of `loop` takes *#ms("blocks=1 threads=1024 steps=100000") ms*. How long do 2 blocks
    take? \ As many blocks as the card has SMs? One more than that?
  + `matmul` takes *#ms("m=4096 n=4096 k=16") ms* with m = n = 4096 and k = 16.
    \ How long does it take with k = 17?
  + `axpy` is nothing but one FMA in each thread. \ What share of the peak does it reach?
][
  Give three minutes, alone and in writing. These are the handout's predictions, so they go in
  `NOTES.md`. The handout's card is an H100, with 132 SMs. The next slide shows the times for the
  first two: skip it if you would rather have students look them up in `measured/count-times.csv`.
]

#slide[Time comes in steps][
  #plot(lab, "steps")
][
  Ask who predicted a straight line. Then ask the room to explain each jump with a picture from
  earlier: the row of SMs for the left, and the padded tiles for the right. Leave the rates alone,
  since turning these times into GFLOPS is the first two of the handout's questions.
]

#assignment(lab)[
  Write the eight functions in `count.c`, in plain C, for any size from 1 up.
  - They count the four kernels in `kernels.cuh`.
  - `peaklab count small.cu` runs those on a simulated GPU, and counts too.
  - Done when all eight are right on 200 random cases each.
][
  It takes about an hour. One function has a first try in it, with more than one thing wrong, so
  that students see at once how the grader names a slip. Suggest that they work out each formula by
  hand first, and use `peaklab count` as the check.
]
