#import "lib/kit.typ": *

#let lab = "09-results-per-second"
#let methods = recording(lab, "window-methods.csv")
#let stages = recording(lab, "motion-stages.csv")
#let slow = pick(methods, method: "add each window", w: 256)
#let fast = pick(methods, method: "prefix sums", w: 256)
#let fused = pick(stages, kernels: "fused with 4 results a thread")
#let tiled = pick(stages, kernels: "fused through shared memory")
#let values = (3, 1, 4, 1, 5, 9, 2, 6)

#show: lab-deck.with(lab, [The time to the answer is what counts], [
  For eight labs, more GFLOPS has meant better. This lecture takes that away. One task gains by
  doing fewer FLOPs, and the other by doing more, and a short list says which to try. Students need
  labs 06 to 08. Allow about 45 minutes.
])

#puzzle(from: methods)[Two kernels, and the same 67 million sums][
  #figures(
    ([#num(slow.gflops) GFLOPS], [kernel A]),
    (
      [#num(fast.gflops) GFLOPS],
      [kernel B, which finishes *#times(slow.time_ms, fast.time_ms) times sooner*],
    ),
  )
  #point[Which would you ship, and what would you call its speed?]
][
  Everyone will ship B. The second question is the hard one, so collect proposals and keep them on
  the board. Both counts and both timers are right. Ask what must be true of the two kernels for
  these figures to hold together.
]

#slide[Neighbouring windows are nearly the same][
  #canvas(760, 230, size: 21pt, {
    words(90, 24, `in`, side: right)
    cells(104, 4, 1, 12, 54, 40, fill: paper, label: (_, i) => (values + (5, 3, 5, 8)).at(i))
    for i in range(4) {
      words(90, 82 + 42 * i, raw("out[" + str(i) + "]"), side: right)
      cells(
        104 + 54 * i, 66 + 42 * i, 1, 8, 54, 32,
        fill: (_, j) => if i > 0 and j == 7 { orange } else { pale-blue },
      )
    }
  })
  #caption[A _window sum_ adds up w neighbours. Only the orange element is new.]
  #point[Kernel A adds each window afresh: w FLOPs a result, and w is 256.]
][
  A moving average is the everyday example. The picture has w = 8. Kernel A gives each result a
  thread and a loop, and is coalesced and tidy. Nearly all of its additions have been done by the
  thread next door, and GFLOPS gives it credit for every one.
]

#slide(from: methods)[GFLOPS rewards work, needed or not][
  #rows(
    "lrrrr",
    ([], [FLOPs a result], [ms], [GFLOPS], [Mresults/s]),
    ..(([A], slow), ([B], fast)).map(((name, row)) => (
      name, str(row.flops_per_result), num(row.time_ms, digits: 3), num(row.gflops), strong(
        num(row.mresults_per_s),
      ),
    )),
    (
      [B, with A's FLOPs], [], [],
      text(red, strike(num(slow.gflops * slow.time_ms / fast.time_ms))), [],
    ),
  )
  - To compare methods, give the time, or *results a second*.
  - To judge one kernel, put *its own* FLOPs and bytes on the roofline.
][
  The last row is sometimes called effective GFLOPS, and somebody has probably proposed it. It says
  nothing about the card, and you could double it by choosing a worse kernel to compare with. Two
  questions need two figures. Mresults/s is millions of results a second, and is what this lab's
  grader reports.
]

#question[Was it an improvement?][
  You rewrite a kernel. It now does *a quarter* of the FLOPs for the same results, and its GFLOPS
  fall to *a half*.
  What has happened to its time?
  #choices[halved][the same][doubled][an eighth]
][
  A. Time is work over rate, and a quarter over a half is a half. So it is twice as fast, while the
  figure that we have used all term says that it is twice as bad. Those who chose C read the GFLOPS
  alone.
]

#slide[A window is the difference of two prefix sums][
  #plot(lab, "prefix")
  #point[out[i] = P[i + w] − P[i], however wide the window is.]
][
  P[i] is the sum of everything before element i, which is why it is drawn between the cells. Think
  of a car's odometer: the length of any trip is one subtraction. Only differences matter, so each
  block can start from 0, on a tile of its own in shared memory.
]

#example[Four threads share a scan][
  #canvas(760, 320, size: 21pt, {
    let before(i) = values.slice(0, i).sum(default: 0)
    for (row, name) in (
      [its _run_], [*1.* the run's total], [*2.* the total before it], [*3.* the run becomes],
    ).enumerate() {
      words(0, 58 + 76 * row, name, side: left)
    }
    for t in range(4) {
      let x = 210 + 140 * t
      words(x + 60, 12, [thread #t])
      cells(x, 36, 1, 2, 60, 44, fill: pale(t), label: (_, i) => values.at(2 * t + i))
      cell(x + 30, 112, 60, 44, pale(t), before(2 * t + 2) - before(2 * t))
      cell(x + 30, 188, 60, 44, white, before(2 * t))
      cells(x, 264, 1, 2, 60, 44, fill: pale(t), label: (_, i) => before(2 * t + i))
      arrow((x + 60, 80), (x + 60, 110))
      arrow((x + 60, 232), (x + 34, 262))
      if t < 3 {
        arrow((x + 90, 146), (x + 168, 198))
        arrow((x + 90, 214), (x + 168, 214))
      }
    }
  })
][
  Working out prefix sums is called a scan. It looks like a job for one thread, since each sum needs
  the one before. But steps 1 and 3 are private to each thread, and only step 2 needs them to talk.
  Have four students play the threads. The last row is the P of the previous slide.
]

#example[Step 2 is a small scan, by shuffles][
  #canvas(760, 270, size: 21pt, {
    let totals = (4, 5, 14, 8)
    for (row, name) in (
      [the runs' totals], [after offset 1], [after offset 2], [less its own total],
    ).enumerate() {
      let y = 4 + 74 * row
      words(0, y + 20, name, side: left)
      for t in range(4) {
        let (from, to) = if row == 3 { (0, t) } else {
          (calc.max(0, t + 1 - calc.pow(2, row)), t + 1)
        }
        cell(
          240 + 140 * t, y, 60, 40, if row == 3 { white } else { pale(t) },
          totals.slice(from, to).sum(default: 0),
        )
        if row > 0 { wire((270 + 140 * t, y - 34), (270 + 140 * t, y)) }
        if row in (1, 2) and t >= row {
          arrow((290 + 140 * (t - row), y - 34), (250 + 140 * t, y - 2))
        }
      }
    }
  })
  #point[`__shfl_up_sync` reads from the lane `offset` below. Double it each time.]
][
  This is lab 07's tree, but every lane keeps its result. After each round a lane holds the sum of
  twice as many totals, ending at its own. A lane with nobody that far below it adds nothing. A real
  warp takes five rounds. Across warps, the totals meet in shared memory, as they did for the sum.
]

#slide[Two sizes need care][
  #bank-map([Runs of 4: neighbouring threads are 4 cells apart], t => 4 * t)
  #bank-map([Runs of 17: an odd length meets every bank], t => 17 * t)
  #timeline(
    12,
    axis: none,
    pitch: 38,
    names: 80,
    ([block 0], (0, 5, pale-blue, [4,096 results]), (5, 1.5, pale-orange, [256 more])),
    ([block 1], (5, 5, pale-blue, [4,096 results]), (10, 1.5, pale-orange, [256 more])),
  )
  #caption[A block's last window reaches past its last result, so tiles overlap.]
][
  In steps 1 and 3 each thread walks its own run, so the stride between threads is the run's length.
  That would be ruinous in global memory, and is free in shared memory if it is odd. With 256 runs
  of 17, a tile has 4,352 cells, which is just enough for 4,096 results and the widest window. The
  overlap is not drawn to scale.
]

#slide(from: stages)[Three good kernels make a slow pipeline][
  #flow(..("subtract", "smooth", "square").map(name => (
    raw(name),
    [#num(pick(stages, kernels: name).gb_per_s) GB/s],
  )), below: 44)
  How much has a signal changed between two recordings? \ Each step is near the memory's roof, so
  none can be improved.
  #point[But nobody asked for the arrays in between.]
][
  This is the second task, `motion.cu`. It is how code looks when it is built from library calls,
  one for each operation. A profiler would praise each kernel. The roofline takes a kernel's bytes
  as given, so it cannot say that they need not have been moved.
]

#slide[Fuse them, and spend FLOPs to save bytes][
  #plot(lab, "fusion")
  #caption[Each thread works out all three of the differences that it needs.]
][
  Count the arrows. In one kernel the values in between stay in registers. The catch is that
  smoothing needs the differences at i, i + 1 and i + 2, and two of those belong to other threads.
  The simplest cure is to work them out again. The extra loads come from L1, and left of the ridge
  the extra FLOPs are free. Sharing the differences in a tile takes more code, and is
  #percent(fused.time_ms - tiled.time_ms, tiled.time_ms) faster.
]

#slide[The order of work][
  #rows(
    "rll",
    ([], [stop when the kernel reaches its roof], [lab]),
    ([1], [Are loads and stores coalesced?], [05]),
    ([2], [Do registers and tiles leave enough warps to hide latency?], [04, 05]),
    ([3], [Can it move fewer bytes?], [06, 09]),
    ([4], [Do warps diverge?], [07]),
    ([5], [Are there bank conflicts?], [06]),
    ([6], [Only then: can it do fewer operations?], [09]),
  )
][
  One task saved FLOPs and the other spent them, so neither is a rule. The rule is to find what the
  kernel is waiting for. This is an order to look in, with the usual largest losses first. Training
  in algorithms starts at the bottom line, and on a GPU that pays only once the lines above it are
  sound.
]

#predict[Three predictions][
  There are 2²⁶ results, and memory gives 3,000 GB/s.
  + What is the least time for the window sums? And for the fused pipeline?
  + On a CPU you would slide the window: add one element, and subtract one. Give each thread 256
    neighbouring results to do that way, in global memory. That is 3 FLOPs a result, and not 256.
    How much faster is it?
  + We spoil the fast kernel in six ways, one for each line of the list. \ Which two cost nothing?
][
  Give five minutes, and take a show of hands on the second and the third. The next two slides check
  those. The first is in `window-methods.csv` and `motion-stages.csv`, in the lab's `measured/`
  folder.
]

#slide[GFLOPS does not predict the winner][
  #plot(lab, "methods")
][
  Up is better. If GFLOPS measured speed, the points would lie on a rising line. The two with the
  most GFLOPS are near the bottom, and so is the one with the fewest, which is the CPU's method of
  the second prediction. Why the top two are level is the handout's first question.
]

#slide[One kernel, spoiled in six ways][
  #plot(lab, "flaws")
][
  Longer is worse. The bars are in the order of the list, below the unspoiled kernel. Ask what the
  flaws that cost nothing have in common, and whether they would still be free in lab 04's kernel. A
  flaw costs time only if it uses what the kernel is short of.
]

#assignment(lab, from: (methods, stages))[
  + `window_sum.cu`: first a tile in shared memory, and then the scan. \ From
    *#num(slow.time_ms, digits: 2) ms* to *#num(fast.time_ms, digits: 2)*.
  + `motion.cu`: one kernel, and no scratch array. \ From
    *#num(pick(stages, kernels: "all three").time_ms, digits: 2) ms* to
    *#num(fused.time_ms, digits: 2)*.
][
  It takes two to three hours. The scan and the fused kernel earn the 60 points for predicted speed,
  with no GPU. Warn about the `f` on constants: `0.25` is a double, and turns the arithmetic round
  it into fp64. An H100 hides that behind its DRAM, so it costs no efficiency points, but a gaming
  card has far fewer fp64 lanes. The handout also asks what prefix sums cost in accuracy.
]
