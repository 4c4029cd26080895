#import "lib/kit.typ": *

#let lab = "02-timing"
#let reports = recording(lab, "timer-puzzle.csv")
#let ways = recording(lab, "timer-ways.csv")
#let runs = recording(lab, "timer-runs.csv")
#let kernel-ms(n) = pick(ways, way: "events", n: n).time_ms
#let copies-ms = pick(ways, way: "events round the copies too", n: 2048).time_ms - kernel-ms(2048)
#let copies-gbs = 3 * 4 * 2048 * 2048 / copies-ms / 1e6

#show: lab-deck.with(lab, [Making a number that can be believed], [
  Lab 01 counted the work, and this one measures the time. It is also the first in which students
  write CUDA. Two facts carry the lecture: a launch can fail without a word, and it returns before
  the kernel has run. Allow about 45 minutes.
])

#puzzle(from: reports)[Faster than the card can go][
  A program multiplies two n × n matrices, and times itself. It reports no error.
  #rows(
    "rr",
    ([n], [GFLOPS, it says]),
    ..(128, 256, 1024, 2048, 4096).map(n => (str(n), num(pick(reports, n: n).starter_gflops))),
  )
  #point[An H100's peak is 66,900. What did the program measure?]
][
  The program is the lab's starter, and its kernel is right. Ask how much the work grows when n
  doubles, which is 8 times, and then how much the rate grows. So what is the time doing? A program
  like this was really posted in public. It has several faults at once, and students find them in
  the lab.
]

#slide[Two processors, and two memories][
  #canvas(760, 290, size: 20pt, {
    for (x, name, memory, fill) in (
      (0, [the CPU, or _host_], [its memory], pale-orange),
      (540, [the GPU], [*1.* `cudaMalloc`], pale-blue),
    ) {
      cell(x, 0, 220, 286, paper, none)
      cell(x + 16, 16, 188, 70, fill, name)
      cell(x + 16, 140, 188, 130, white, memory)
      wire((x + 110, 86), (x + 110, 140))
    }
    arrow((224, 180), (536, 180))
    words(380, 162, [*2.* `cudaMemcpy` the inputs])
    arrow((224, 56), (536, 56))
    words(380, 38, [*3.* launch the kernel])
    arrow((536, 246), (224, 246))
    words(380, 228, [*4.* `cudaMemcpy` the result])
  })
  #point[A kernel cannot follow a pointer to the host's memory.]
][
  One `.cu` file holds the code for both sides, and `__global__` marks a kernel. Pointers to the two
  memories have the same type, so the compiler cannot warn of a mix-up. Every whole program has
  these four steps. In most labs the grader does all but the third, and today students see them all.
]

#slide[A launch starts a grid of blocks][
  ```c
  const dim3 grid(3, 2), block(4, 4);    // 6 blocks of 16 threads
  my_kernel<<<grid, block>>>(arguments); // the grid comes first
  ```
  #rows(
    "ll",
    ([in the kernel], [is]),
    (`blockIdx`, [this block's place in the grid]),
    (`threadIdx`, [this thread's place in its block]),
    (`blockDim`, [the size of a block]),
  )
  ```c
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  ```
][
  Every thread runs the same code, and only the first two of these tell them apart. Each has an x
  and a y. By custom x runs along a row, so it picks the column, and lab 05 shows that this matters
  for speed. The last line is like working out a seat number from a coach and a place in it.
]

#example[A 5 × 10 table, in blocks of 4 × 4][
  #plot(lab, "grid")
][
  Ten columns need 3 blocks, since 2 cover only 8. C's division rounds down, so write (10 + 4 −
  1) / 4. Five rows need 2. The orange thread is (1, 0) of block (2, 1): column 2 × 4 + 1, and row 1
  × 4 + 0. Rows are stored one after another, so its element is 4 × 10 + 9. Ask where the grey
  thread to its right would write, if it did not test: element 50, past the end.
]

#slide[A launch can fail in silence][
  #flow(
    ([ask for too \ large a block], [the limit is \ 1,024 threads]),
    ([the kernel \ never runs], [and nothing \ is printed]),
    ([the output \ is untouched], [and may even \ look right]),
    ([the time \ is tiny], [so the rate \ is wonderful]),
  )
  ```c
  my_kernel<<<grid, block>>>(arguments);
  CHECK(cudaGetLastError());
  ```
  #point[A launch returns no status, so ask for one. Check every other call too.]
][
  `CHECK` is a few lines in the starter, which print the error and stop. The output may look right
  because the memory still holds the result of an earlier run. That is why the grader fills it with
  NaN first. A search for the fastest block size will pick the one that fails, unless it checks.
]

#slide[A launch does not wait][
  #plot(lab, "timeline")
][
  A launch only puts the kernel in a queue, and returns in a few microseconds. It is like posting a
  letter: timing the walk to the post box says nothing of the delivery. The three bars are three
  timers. Either green one is sound. With the host's clock, wait before both readings, or earlier
  work in the queue is counted too.
]

#slide[Events let the GPU keep the time][
  #timeline(
    12,
    axis: [the GPU works through its queue],
    marks: ((3, `start`), (9, `stop`)),
    (
      [the _stream_], (0, 3, faint, [copy in]), (3, 6, pale-blue, [the kernel]),
      (9, 3, faint, [copy out]),
    ),
  )
  ```c
  CHECK(cudaEventRecord(start));
  my_kernel<<<grid, block>>>(arguments);
  CHECK(cudaGetLastError());
  CHECK(cudaEventRecord(stop));

  CHECK(cudaEventSynchronize(stop));   // until the GPU has got there
  CHECK(cudaEventElapsedTime(&time_ms, start, stop));
  ```
][
  An event is a marker in the queue, which the GPU stamps as it gets there. Recording one does not
  wait either, so the host must wait for `stop` before it reads the time. A queue is called a
  stream, and this course needs only the default one. Events in a non-blocking stream, which does
  not wait for the default one, see none of its kernel.
]

#question[What does it print?][
  ```c
  const double start_ms = now_ms();
  kernel<<<grid, block>>>(x);          // takes 10 ms on the GPU
  kernel<<<grid, block>>>(x);          // and so does this
  work_on_the_cpu();                   // takes 15 ms
  cudaDeviceSynchronize();
  printf("%.0f\n", now_ms() - start_ms);
  ```
  #choices[0][15][20][35]
][
  C. Both launches return at once. The GPU runs them one after the other, and meanwhile the host
  does its own 15 ms, and then waits for 5. D is the answer if launches waited. B is the answer with
  no `cudaDeviceSynchronize`, or if the two kernels ran together, which in one stream they do not.
  Draw the two rows on the board.
]

#example(from: ways)[From two events to a rate][
  #let ms = kernel-ms(2048)
  #flow(
    ([*the work*], [2 × 2048³ \ = 17.2 × 10⁹ FLOPs]),
    ([*the time*], [#num(ms, digits: 2) ms \ = #num(ms / 1000, digits: 5) s]),
    ([*the check*], [below the peak? \ is the product right?]),
  )
  #figures(([#num(2 * calc.pow(2048, 3) / ms / 1e6) GFLOPS], [FLOPs ÷ seconds ÷ 10⁹]))
  #point[Events give _milliseconds_. Put the unit in the variable's name.]
][
  The count is lab 01's: an FMA for each of the n steps of each of the n² results, and nothing for
  the indices. The third box is part of the calculation. This is a plain kernel, far below the peak,
  and labs 10 and 11 make it faster. Compare it with the puzzle's figure for the same size.
]

#slide(from: runs)[The first run is not like the others][
  #plot(lab, "runs", width: 86%)
  #caption[
    Before any of them, the program's first CUDA call took
    *#num(pick(runs, what: "the first CUDA call").time_ms) ms*.
  ]
][
  The first CUDA call of a program sets up the GPU, and a kernel's first launch loads its code.
  Neither is the kernel's speed. So launch once before you time, which is called warming up. Then
  time several runs and take the median, since now and then one is disturbed. Ask what the mean of
  these bars would say.
]

#slide[The compiler removes work that goes nowhere][
  #canvas(760, 200, size: 20pt, {
    for (y, kept) in ((10, true), (116, false)) {
      for (i, name) in (
        [load `a` and `b`], [the loop of FMAs], if kept [store to `c`] else [no store],
      ).enumerate() {
        let x = 200 * i
        cell(
          x, y, 166, 64, if kept { pale(i) } else { white },
          if kept or i == 2 { name } else { strike(text(grey, name)) },
        )
        if i > 0 {
          arrow((x - 32, y + 32), (x - 2, y + 32), colour: if kept { navy } else { faint })
        }
      }
      words(
        586, y + 32, if kept [all of it runs] else [*dead code*: none \ of it is compiled],
        side: left,
      )
    }
  })
  #point[Store the result, and check it.]
][
  The compiler works backwards from what is stored, and keeps only what that depends on. People run
  into this when they take out the store to see what the arithmetic alone costs. A checked result
  guards against this and against a failed launch at once.
]

#predict(from: ways)[Three predictions][
  Read the end of `benchmark.cu` first.
  + For which `n` does its launch fail? Is its product right at n = 500?
  + The kernel takes #num(kernel-ms(1024), digits: 2) ms at n = 1024, and #num(kernel-ms(4096)) ms
    at 4096. \ What does a host clock with no wait show for each?
  + At n = 2048 it takes #num(kernel-ms(2048), digits: 1) ms. The matrices are 50 MB, copied at
    #num(copies-gbs) GB/s. \ How long does it take with their copies? And without its store?
][
  The first needs the starter in front of them, so leave it for the lab if they have no laptops.
  Take guesses at the others now. The next slide shows most of the answers, and all are in
  `timer-puzzle.csv` and `timer-ways.csv`, in the lab's `measured/` folder.
]

#slide[One kernel, and four timers][
  #plot(lab, "ways")
][
  Both axes are logarithmic. The bottom line is the puzzle: a nearly fixed time under a growing
  count. The top line is true as well, but it answers another question, so say which one you report.
  The two sound timers agree at the right and part at the left, which is the handout's third
  question.
]

#slide[Before you believe a rate][
  #rows(
    "ll",
    ([ask], [so]),
    ([Did it run?], [check the launch, and check the result]),
    ([Did the timer see all of it?], [use events, or wait before each reading]),
    ([And nothing else?], [warm up; keep copies and `cudaMalloc` outside]),
    ([Is it steady?], [take the median of several runs]),
    ([Does it make sense?], [change the size, and compare with the peak]),
  )
][
  The last line catches faults that nobody has thought of. A time that stays flat as the work grows
  is not the work's, and a rate above the peak is never real. Lab 03 works out that peak. The
  grader's own timer keeps to this list in every later lab.
]

#assignment(lab)[
  + `outer_product.cu`: a multiplication table, with a thread for each element.
  + `benchmark.cu`: mend the puzzle's program, in four steps. \ They are *output*, *waiting*,
    *overhead* and *rate*.
  Any sound timer passes, and you need no GPU.
][
  It takes about two hours. With no GPU the grader gives the timer a made-up clock, and watches what
  the rate does when it slows the kernel, the first launch or the copies. So a time printed there is
  not a measurement. On a GPU the timer also has to agree with the grader's. Checking the launch and
  timing several runs are advice, and earn no points.
]
