#import "lib/kit.typ": *

#let peaks = peak-recording()
#let fp32 = pick(peaks, probe: "fma-fp32")
#let dram = pick(peaks, probe: "dram-read")
#let starters = ("04-fma-peak", "05-bandwidth", "06-transpose", "10-sgemm-tiled").map(lab => (
  recording(lab, "starter.csv")
))
#let (fma, triad, transpose, sgemm) = starters.map(starter => starter.rows.first())

#show: deck.with("Opening lecture", "How fast can it go?", [Reasoning about the speed of a GPU], [
  This lecture assumes C and nothing else. It has three aims: a picture of the machine, the one
  model that the whole course refines, and how the labs work. Allow about 45 minutes. Ask who has a
  GPU, and tell the others at once that they can do every lab without one.
])

#puzzle(from: starters)[Four right answers, all slow][
  #rows(
    "lrrr",
    ([a plain kernel that], [runs at], [where it could do], [share]),
    ..(
      ([multiplies and adds], fma),
      ([adds two arrays], triad),
      ([transposes a matrix], transpose),
      ([multiplies matrices], sgemm),
    ).map(((what, row)) => (
      what,
      [#num(row.rate) #row.unit],
      [#num(row.peer_rate) #row.unit],
      strong(percent(row.rate, row.peer_rate)),
    )),
  )
  #point[Each is slow for a reason that you will learn to find by counting.]
][
  These are the starters of labs 04, 05, 06 and 10. All four are correct, and all look like sensible
  C. The third column is the card's peak for the first, and NVIDIA's own library for the others. Do
  not explain them now. The promise is that each gap can be predicted with school arithmetic, before
  any profiler is opened.
]

#slide[Two ways to spend a chip][
  #canvas(760, 250, {
    words(180, 10, [*CPU*: finish one thread soon])
    for i in range(4) {
      let (x, y) = (calc.rem(i, 2) * 182, 30 + calc.quo(i, 2) * 72)
      cell(x, y, 128, 66, faint, [predict, \ reorder])
      cells(x + 128, y, 3, 2, 24, 22, fill: pale-orange)
    }
    cell(0, 174, 358, 72, pale-blue, [cache])
    words(580, 10, [*GPU*: finish many threads in all])
    cells(400, 30, 8, 1, 28, 23, fill: faint)
    cells(428, 30, 8, 15, 22, 23, fill: pale-orange)
    cell(400, 220, 358, 26, pale-blue, [cache])
  })
  #caption[Orange is arithmetic. This is a sketch, and not to scale.]
  #point[A CPU avoids waiting. A GPU waits, and has other work ready meanwhile.]
][
  A CPU core spends most of its area on keeping one thread moving: guessing branches, running
  instructions out of order, and large caches. A GPU leaves most of that out, and fills the room
  with arithmetic. Each thread is slow. The chip is fast only when it has many thousands of
  independent things to do, which is the theme of labs 04 and 05.
]

#slide[A GPU is many small processors and one memory][
  #gpu-diagram()
  #caption[An H100 has 132 _streaming multiprocessors_, or SMs. A T4 has 40.]
][
  Name the parts, since every later lecture uses them. The SMs are all alike, and a larger card
  mostly has more of them. Each has a small, fast memory of its own. All share the L2 cache and the
  DRAM, which CUDA calls global memory. The CPU, or host, has a separate memory at the far end of a
  much slower link.
]

#slide[An SM runs threads 32 at a time][
  #sm-diagram()
  #caption[One SM of an H100. A _warp_ is 32 threads that execute an instruction together.]
  #point[In each cycle, each scheduler can start one instruction of one warp.]
][
  A scheduler holds up to 16 warps, of which four are drawn, and picks one that is ready. Changing
  warps costs nothing, since all keep their registers. A lane can start one multiply-add in a cycle,
  and there are 128 lanes. Tensor cores multiply small matrices, and wait until lab 12. Most
  surprises in the course come from thinking of one thread where the hardware thinks of a warp.
]

#slide[A kernel is the body of a loop][
  ```c
  for (int i = 0; i < n; i++)                 // on a CPU
      y[i] = a * x[i] + y[i];
  ```
  ```c
  __global__ void axpy(float *y, const float *x, float a, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n)
          y[i] = a * x[i] + y[i];
  }

  axpy<<<blocks, threads>>>(y, x, a, n);      // the launch
  ```
][
  The loop has gone. The launch starts one thread for each trip, and each works out which trip it
  is. `__global__` marks a function that runs on the GPU, and the angle brackets say how many blocks
  to start, with how many threads in each. Nothing promises any order among the threads. This is
  most of the CUDA that the first labs need.
]

#example[Which element is mine?][
  #caption[`axpy<<<3, 4>>>(y, x, a, 10)` starts 3 blocks of 4 threads.]
  #canvas(760, 190, size: 21pt, {
    for (row, name) in (`blockIdx.x`, `threadIdx.x`, `i`).enumerate() {
      words(140, 30 + 58 * row, name, side: right)
    }
    for block in range(3) {
      let x = 156 + block * 202
      cell(x, 8, 192, 44, pale(block), block)
      cells(x, 66, 1, 4, 48, 44, label: (_, t) => t)
      cells(x, 124, 1, 4, 48, 44, label: (_, t) => 4 * block + t, fill: (_, t) => {
        if 4 * block + t < 10 { pale(block) } else { faint }
      })
    }
  })
  #point[Thread 2 of block 1 has `i` = 1 × 4 + 2 = 6. Two threads have nothing to do.]
][
  Work out two or three cells aloud. Blocks are all of one size, so the last usually sticks out, and
  that is what `if (i < n)` is for. Real blocks have 128 to 1024 threads, a whole number of warps. A
  block stays on one SM from start to finish.
]

#slide(from: peaks)[Two speeds: arithmetic, and memory][
  #figures(
    ([#num(fp32.rate, digits: 1) TFLOPS], [of fp32 arithmetic, \ in 10¹² operations a second]),
    ([#num(dram.rate) GB/s], [read from DRAM, \ in 10⁹ bytes a second]),
  )
  #point[In the time that it takes to deliver one float, this card can do
    *#num(fp32.rate * 1000 / (dram.rate / 4)) operations*.]
][
  Both figures are measured, by `peaklab peak`. A float is 4 bytes, so divide the second by 4, and
  the first by that. Let the ratio sink in: arithmetic is nearly free, and moving data is what
  costs. Most of the course is about getting more work out of each byte.
]

#question[What does axpy wait for?][
  ```c
  y[i] = a * x[i] + y[i];
  ```
  A card can do 60,000 GFLOPS, and move 3,000 GB/s. A new model doubles the GFLOPS, and keeps the
  memory.
  How much faster is `axpy` on a billion elements?
  #choices[twice][by about half][not at all]
][
  Take a vote, give a minute for neighbours to argue, and vote again. The answer is C, and the next
  slide works it out. If many say B, they are adding the two times in equal parts. Ask them to guess
  the size of each part first.
]

#example[Count both, and take the longer][
  #rows(
    "lrrr",
    ([for 10⁹ elements], [work], [speed], [time]),
    ([a multiply and an add], [2 × 10⁹ FLOPs], [60,000 GFLOPS], [0.033 ms]),
    ([read two floats, write one], [12 × 10⁹ bytes], [3,000 GB/s], [*4 ms*]),
  )
  #timeline(4, ([arithmetic], (0, 0.033, orange, none)), ([memory], (0, 4, pale-blue, [4 ms])))
  #point[The two overlap, so only the longer shows.]
][
  The bars are to scale. The lanes are idle for over 99% of the time, and no tuning can change that.
  This is the method of the whole course: count the work, divide by a limit, and compare with a
  measurement. When the two disagree, the model has left something out, and finding it is the lab.
]

#slide[The roofline: the map of this course][
  #roofline-sketch(
    (170, 198, [axpy, transpose, sum], left),
    (470, 170, [a first matrix product], left),
    (640, 84, [a good one], left),
  )
  #point[Which roof is the kernel under, and how far below it?]
][
  Along the bottom is how much arithmetic a kernel does for each byte. On the slope memory is the
  limit, and on the flat the lanes are. Both axes are logarithmic, and this sketch has no scale.
  Labs 01 to 03 learn to place a dot and to draw the roofs. Labs 04 to 07 climb to each roof, lab 08
  joins them, and the rest take on matrix products.
]

#slide[The same product, step by step][
  #plot("11-sgemm-registers", "ladder")
][
  Every bar is a matrix product in fp32. What changes is where the numbers wait
  between uses: in the caches, in shared memory, or in registers. The students will write the second
  and third bars themselves. cuBLAS is NVIDIA's own library. Labs 12 to 14 then move to tensor
  cores, which would not fit on this axis.
]

#slide[Fourteen labs][
  #canvas(760, 330, size: 19pt, {
    let parts = (
      ([Measure], ([01 count FLOPs], [02 timing], [03 the peak])),
      ([Reach \ the roofs], ([04 FMA peak], [05 bandwidth], [06 transpose], [07 reduction])),
      ([Reason], ([08 roofline], [09 results \ a second])),
      ([Reuse], ([10 tiles], [11 registers])),
      ([Tensor \ cores], ([12 their peak], [13 feeding them], [14 Hopper])),
    )
    for (row, (name, labs)) in parts.enumerate() {
      words(100, 66 * row + 30, strong(name), side: right)
      for (i, lab) in labs.enumerate() {
        cell(116 + 162 * i, 66 * row + 2, 154, 56, pale(row), lab)
      }
    }
  })
][
  A lab takes one to three hours, and 13 and 14 are projects. Labs 01 and 03 are plain C. Say here
  which labs your course sets, and when they are due. Each handout names the labs that it builds on,
  and is complete without the lecture.
]

#slide[Every lab goes the same way][
  #flow(
    ([*A puzzle*], [a number that \ looks wrong]),
    ([*Predict*], [in writing, \ before you run]),
    ([*Write*], [a kernel, or \ a few formulas]),
    ([*Grade*], [as often \ as you like]),
    ([*Explain*], [the gap that \ is left]),
    height: 80,
  )
  #v(16pt)
  #point[A wrong prediction that you can explain is worth more than a lucky one.]
][
  Insist on the prediction. A measurement seen first always looks obvious, and teaches little.
  Predictions and answers go in each lab's `NOTES.md`. Each lab ships recorded measurements, with
  the card's name, so a student with no GPU can check a prediction too.
]

#slide[The grader asks three questions][
  #rows(
    "lll",
    ([is it], [judged by], [needs a GPU]),
    ([*correct?*], [every element, on awkward sizes, with no race], [no]),
    ([*efficient?*], [its predicted speed on an H100, against ours], [no]),
    ([*fast?*], [a stopwatch, against our own kernel on the same card], [yes]),
  )
  ```
  transpose.cu:17: uncoalesced
    | out[(size_t)col * rows + row] = in[(size_t)row * cols + col];
    Each warp's store touches 32 sectors where 4 would do. ...
  ```
][
  The message is a real one, from lab 06's starter. Nothing counts until the answer is right.
  Efficiency comes from a model of the card, so say that it is predicted, and not measured.
  Without a GPU the speed points are pending, which means neither given nor lost. Say how your
  course settles them. Speed is a ratio to the reference on the same card, so an expensive GPU earns
  nothing extra.
]

#slide[Before next time][
  ```sh
  make demo                     # in the kit: set up, build, and try it
  export PATH="$PWD/build:$PATH"

  peaklab init ~/gpu-labs       # your handouts and starters
  cd ~/gpu-labs/01-count-flops  # read README.md
  peaklab grade
  ```
  #point[You need Linux or WSL2, and C. You do not need a GPU.]
][
  If there is time, run these live, and let the room see the starter fail. `make demo` says what it
  will install before it does so. `docs/install.md` has a route without root, and the other ways in.
  If the kit is already installed on your machines, students start at `peaklab init`.
]
