#import "lib/kit.typ": *

#let lab = "07-reduction"
#let reference = recording(lab, "reference.csv")
#let steps = recording(lab, "sum-steps.csv")
#let slow = pick(steps, method: "atomic for each thread")
#let best-ms = calc.min(..steps.rows.map(row => row.time_ms))
#let update-ns = slow.time_ms * 1e6 / calc.pow(2, 28)

// A tree that adds up 16 cells. In round r, thread t adds cell `partner(r, t)` to its own, if it
// has one.
#let tree(partner) = canvas(760, 250, {
  let x(t) = 112 + 39 * t + 6 * calc.quo(t, 4)
  for warp in range(4) { words(x(4 * warp) + 78, 8, [warp #warp]) }
  for t in range(16) { cell(x(t), 22, 39, 12, faint, none) }
  for round in range(4) {
    let y = 62 + 54 * round
    let busy = range(16).filter(t => partner(round, t) != none)
    let warps = busy.map(t => calc.quo(t, 4)).dedup()
    words(0, y + 13, [*#warps.len()* #if warps.len() == 1 [warp runs] else [warps run]], side: left)
    for t in range(16) {
      cell(
        x(t), y, 39, 26,
        if t in busy { mid-blue } else if calc.quo(t, 4) in warps { pale-red } else { white }, none,
      )
    }
    for t in busy {
      wire((x(partner(round, t)) + 20, y - 28), (x(t) + 20, y), stroke: 1.2pt + navy)
    }
  }
})

#show: lab-deck.with(lab, [Many threads, and one result], [
  A sum is the simplest problem in which threads must combine their results. It brings in atomics,
  shuffles and divergence, and shows that the order of additions matters. Students need shared
  memory and barriers from lab 06. Allow about 40 minutes.
])

#puzzle(from: steps)[Adding up 2²⁸ floats][
  ```c
  if (i < n)
      atomicAdd(out, in[i]);
  ```
  #figures(
    ([#num(best-ms, digits: 2) ms], [is enough to read them all]),
    ([#num(slow.time_ms) ms], [for this kernel]),
  )
  #point[Every load is coalesced. How can it be #times(slow.time_ms, best-ms) times too slow?]
][
  This is the largest gap in the course. Run through the earlier suspects: there are plenty of
  threads, the loads are coalesced, and there is no shared memory. That leaves one function call.
  Before looking at its cost, see why it is there.
]

#slide[A plain addition loses updates][
  #timeline(
    12,
    pitch: 56,
    (
      [thread A], (0, 3, pale-blue, [reads 10]), (3, 3, pale-blue, [adds 1]),
      (6, 3, pale-blue, [writes 11]),
    ),
    (
      [thread B], (2, 3, pale-orange, [reads 10]), (5, 3, pale-orange, [adds 5]),
      (8, 3, pale-orange, [writes 15]),
    ),
    (`*out`, (0, 9, white, [10]), (9, 2, white, [11]), (11, 1, pale-red, [15])),
  )
  #point[
    `*out += x` is three steps, and the sum should be 16. \ `atomicAdd` makes them one step that
    nothing can split.
  ]
][
  Both threads read the old value before either writes, so A's addition is lost. With a quarter of a
  million threads running at once, nearly all would be. A barrier cannot help: these threads may be
  in different blocks, and all of them want to write.
]

#example(from: steps)[Atomics on one address take turns][
  #timeline(
    12,
    pitch: 38,
    ..range(4).map(sm => (
      [SM #sm],
      (0, 12, faint, none),
      ..range(3).map(turn => (sm + 4 * turn, 1, pale(sm), [add])),
    )),
  )
  #figures((
    [#num(slow.time_ms) ms ÷ 2²⁸ = #num(update-ns, digits: 1) ns],
    [for each update, however many SMs are waiting],
  ))
  #point[Add up most of the values first. Keep the atomic for the few that are left.]
][
  Grey is waiting. Each update needs the result of the last, so the whole card has become one chain,
  in the sense of lab 04. An atomic is not slow in itself, and updates of different addresses
  overlap. This one number predicts the time of several kernels in the lab.
]

#slide[Combine at every level][
  #canvas(760, 320, {
    let levels = (
      ([a thread], [a plain loop], 32),
      ([a warp], [shuffles], 8),
      ([a block], [shared memory], 2),
      ([the grid], [an atomic], 1),
    )
    for (level, (who, how, count)) in levels.enumerate() {
      let (y, width) = (10 + 86 * level, 512 / count)
      words(0, y + 18, strong(who), side: left)
      words(760, y + 18, how, side: right)
      for i in range(count) {
        let x = 100 + width * (i + 0.5)
        let side = calc.min(width - 3, 70)
        cell(x - side / 2, y, side, 36, pale(level), none)
        if level < 3 {
          let above = levels.at(level + 1).last()
          wire((x, y + 36), (100 + 512 / above * (calc.quo(i * above, count) + 0.5), y + 86))
        }
      }
    }
  })
][
  This is the plan for the lecture and the lab. Each level has its own way to talk, and the wider
  its reach, the more it costs. So each should pass on as few values as it can. The real fan-in is
  larger than drawn: 32 threads in a warp, and 8 warps in a block of 256.
]

#slide[A shuffle reads another lane's register][
  ```c
  other = __shfl_down_sync(0xffffffff, value, 2);   // from lane + 2
  ```
  #canvas(760, 180, size: 20pt, {
    let values = (3, 1, 4, 1, 5, 9, 2, 6)
    words(110, 46, `value`, side: right)
    words(110, 152, `other`, side: right)
    for lane in range(8) {
      let x = 124 + 76 * lane
      words(x + 35, 10, text(grey, size: 17pt)[lane #lane])
      cell(x, 28, 70, 36, pale-blue, values.at(lane))
      cell(
        x, 134, 70, 36, if lane < 6 { pale-orange } else { faint },
        values.at(if lane < 6 { lane + 2 } else { lane }),
      )
      if lane < 6 { arrow((x + 187, 64), (x + 40, 132)) }
    }
  })
  #point[No memory, and no barrier. Every lane in the mask has to reach the call.]
][
  A lane is a thread's place in its warp, and this toy warp has 8. All lanes give and take in one
  instruction. A lane whose source would be past the end keeps its own value. The mask has a bit for
  each lane that takes part. So a shuffle must not go under `if (i < n)`: a thread past the end
  should bring a 0.
]

#example[Halve the offset each time][
  #plot(lab, "shuffles")
  #caption[A real warp takes five rounds. Shuffles do not cross warps.]
][
  In each round, every lane adds what it has fetched to what it has. Have the room call out each row
  before you point to it. Only lane 0 ends with the whole sum. To go on to a block, the warps'
  totals have to meet in shared memory, with a barrier between writing and reading them.
]

#slide[A warp takes both sides of a branch][
  #canvas(760, 220, {
    let lines = (
      (`x = in[i];`, lane => true, pale-blue),
      (`if (lane < 5) f(x);`, lane => lane < 5, orange),
      (`else g(x);`, lane => lane >= 5, green),
      (`out[i] = x;`, lane => true, pale-blue),
    )
    words(490, 8, [the 32 lanes of a warp])
    for (row, (code, active, fill)) in lines.enumerate() {
      words(0, 46 + 48 * row, code, side: left)
      cells(
        226, 28 + 48 * row, 1, 32, 16.5, 36,
        fill: (_, lane) => if active(lane) { fill } else { white },
      )
    }
  })
  #point[
    _Divergence_: a body costs as much for one lane as for 32. \ If no lane enters, the warp skips
    it.
  ]
][
  Time runs downwards. The warp runs each side with the other lanes switched off, so it pays for
  both. The result is right, and only time is lost. Divergence is a matter within one warp:
  different warps can go different ways for nothing.
]

#question[Which test makes warps diverge?][
  A block has 256 threads, and `t` is `threadIdx.x`. \ Each test guards a long body.
  #choices(`t < 64`, `t / 32 == 3`, `t % 8 == 0`, `t >= 128`)
][
  C. It lets only 32 threads in, but 4 from every warp, so all 8 warps run the body. B also lets 32
  in, and they are one whole warp. A is two whole warps, and D is four. So C costs eight times as
  much as B, for the same work.
]

#slide[A tree in shared memory: scattered][
  ```c
  if (t % (2 * gap) == 0) cells[t] += cells[t + gap];  // gap = 1, 2, 4, 8
  ```
  #tree((round, t) => {
    let gap = calc.pow(2, round)
    if calc.rem(t, 2 * gap) == 0 { t + gap }
  })
  #caption[16 threads, in toy warps of 4. Blue lanes add, and red ones are dragged along.]
][
  This is the older way to add up a block, with a barrier before each round. It is the tree that one
  would draw first. The threads that still work spread out, so warps keep running with most of their
  lanes off. Add up the left column: 11 runs of a warp, for 15 additions.
]

#slide[The same tree: packed][
  ```c
  if (t < gap) cells[t] += cells[t + gap];             // gap = 8, 4, 2, 1
  ```
  #tree((round, t) => {
    let gap = calc.pow(2, 3 - round)
    if t < gap { t + gap }
  })
  #caption[The same 15 additions. Now whole warps drop out.]
][
  Flip between this slide and the last. Here the left column adds up to 5. Only the choice of which
  thread does which addition has changed. The handout asks for the same two counts in a real block
  of 256 threads, and whether the difference can be measured.
]

#slide[The order changes the answer][
  #canvas(760, 190, size: 21pt, {
    for (x, sum, first, result, fill) in (
      (0, [(10⁸ + 1) − 10⁸], [10⁸ − 10⁸], [0], pale-red),
      (400, [(10⁸ − 10⁸) + 1], [0 + 1], [1], pale-green),
    ) {
      for (row, line) in (sum, first, strong(result)).enumerate() {
        cell(x + 60, 68 * row + 4, 240, 44, if row == 2 { fill } else { paper }, line)
        if row > 0 { arrow((x + 180, 68 * row - 20), (x + 180, 68 * row + 3)) }
      }
    }
  })
  Near 10⁸, floats are 8 apart. Every addition rounds.
  #point[Atomics arrive in no fixed order, so the last bits change from run to run.]
][
  A float has 24 significant bits, so adding 1 to 10⁸ changes nothing. A parallel sum therefore
  seldom matches a loop on the CPU bit for bit, and neither is the true sum. The grader allows any
  order. It checks indexing with whole numbers, which add up exactly, and real ones against a bound
  on the rounding.
]

#predict(from: steps)[Three predictions][
  There are 2²⁸ floats, blocks have 256 threads, and an update takes #num(update-ns, digits: 1) ns.
  + With one element for each thread, how long does the sum take with one atomic for each warp? And
    with one for each block?
  + With one atomic for each block, how many elements must a thread add before the atomics take less
    than the memory's #num(best-ms, digits: 2) ms?
  + How much faster than the scattered tree are the packed tree and the shuffles?
][
  Give four minutes. The first two are arithmetic, and the third is a guess: take a show of hands on
  it before you go on. The times are in `measured/sum-steps.csv`, and the next slide plots them as
  rates.
]

#slide[The cheapest level is the thread][
  #plot(lab, "steps")
][
  Shuffles, a barrier and an atomic cost the same whether a thread brings one element or the sum of
  fifty. So the plain loop is what moves these curves. There are four lines, and on an H100 three
  lie on top of each other. Let the room be surprised, and leave the reason to the handout's first
  question.
]

#assignment(lab, from: reference)[
  Make `sum` as fast as the memory allows. `*out` starts as NaN.
  + *The warp:* shuffles, and an atomic from lane 0.
  + *The block:* the warps' totals meet in shared memory.
  + *The thread:* add up 32 elements first, with coalesced loads.
  The reference measures *#num(reference.rows.first().rate) GB/s*, and NVIDIA's CUB
  #num(reference.rows.first().peer_rate).
][
  It takes about two hours. Have students grade after each step, and watch the predicted speed rise.
  Its 60 points take all three steps. The starter clears `*out` before the launch, and that line has
  to stay. The stretch task asks for the same bits on every run.
]
