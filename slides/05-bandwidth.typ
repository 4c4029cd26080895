#import "lib/kit.typ": *

#let lab = "05-bandwidth"
#let starter = recording(lab, "starter.csv")
#let reference = recording(lab, "reference.csv")
#let (slow, fast) = (starter.rows.first(), reference.rows.first())

#show: lab-deck.with(lab, [How a warp reaches memory], [
  Most real kernels wait for memory, so this may be the most useful lecture of the course. It has
  two ideas: judge an access by the whole warp, and keep enough bytes on their way. It ends with a
  benchmark that is fooled by a cache. The worked examples are for an H100. Allow about 45 minutes.
])

#puzzle(from: starter)[The best pattern for a CPU][
  ```c
  const size_t first = thread * CHUNK;       // my own piece, in order
  for (size_t i = first; i < first + CHUNK && i < n; i++)
      a[i] = b[i] + s * c[i];
  ```
  #figures(
    (num(slow.peer_rate), [GB/s for a plain copy]),
    (num(slow.rate), [GB/s for this _triad_]),
  )
  #point[It reads each input once. Why is it #times(slow.peer_rate, slow.rate) times too slow?]
][
  Anyone who has used threads on a CPU has been taught this: give each its own piece, and walk
  through it in order. `CHUNK` is 32, and there are millions of threads, so lab 04's cure has been
  applied. The copy is NVIDIA's `cudaMemcpy`, on the same card.
]

#example[Count bytes, not FLOPs][
  An element is two floats read and one written: *12 bytes*, for *2 FLOPs*.
  #rows(
    "lrrr",
    ([n = 2²⁸], [work], [an H100's peak], [least time]),
    ([arithmetic], [2 × 2²⁸ FLOPs], [66,900 GFLOPS], [0.008 ms]),
    ([memory], [12 × 2²⁸ bytes], [3,352 GB/s], [*0.96 ms*]),
  )
  #point[The triad is _memory-bound_, so we measure it in GB/s.]
][
  Memory needs 120 times as long as the arithmetic, so GFLOPS would tell us nothing. The rate counts
  the bytes that the problem needs, both read and written. Bytes moved for nothing earn nothing,
  just as with useful FLOPs in lab 01. A GB is 10⁹ bytes.
]

#slide[The way to memory][
  #gpu-diagram()
  #caption[On an H100: about 256 KB of L1 for 2048 threads, and 50 MiB of L2 for 132 SMs.]
][
  A load tries the SM's own L1, then the L2, and then DRAM. The sizes sound like a CPU's until you
  divide by the threads. Have the room do it: 256 KB over 2048 threads is 128 bytes each. A CPU
  thread has hundreds of times as much, which is why habits that rely on the cache do not carry
  over.
]

#slide[A warp loads together, in sectors of 32 bytes][
  #sector-map([thread t loads `b[t]`], t => t)
  #sector-map([thread t loads `b[8 * t]`], t => 8 * t)
  #caption[Blue floats are wanted. Red ones come along unasked. Eight of the 32 threads are drawn.]
][
  A warp's load hands over 32 addresses as one request. Memory comes in aligned sectors of 8 floats,
  and the request costs every sector that any thread touches. Both rows deliver 128 bytes, and the
  lower one moves 1,024 to do it. A request that uses all of each sector is coalesced. Stores work
  the same way.
]

#slide[Freeze the warp at one instruction][
  #canvas(760, 260, {
    words(440, 10, [the trips of the loop →])
    for t in range(5) { words(130, 52 + 38 * t, [thread #t], side: right) }
    cells(144, 33, 5, 10, 58, 38, label: (t, trip) => 32 * t + trip, fill: (t, trip) => {
      if trip == 0 { pale-red } else if t == 0 { pale-blue } else { white }
    })
    outline-box(144, 33, 58, 190, colour: red)
    words(
      144, 244, [A CPU's cache sees the blue row. A GPU's memory sees the red column.], side: left,
    )
  })
  #point[When `threadIdx.x` goes up by one, how far does the address move?]
][
  Each cell is the element that the starter reads. We are used to following one thread along its
  row, where all looks well. The hardware executes a column at a time. The question at the bottom is
  the habit to take away from this lecture, and the answer to hope for is one element.
]

#example[Chunks of two floats][
  #sector-map([first trip: `b[2 * t]`], t => 2 * t)
  #sector-map([second trip: `b[2 * t + 1]`], t => 2 * t + 1)
  #point[Each request touches 8 sectors where 4 would do: the same 8, twice.]
][
  Thread t's first byte is 8t, so its sector is t ÷ 4, rounded down, and thread 31 is in sector 7.
  The second trip wants the floats that the first left over. With luck they are still in a cache.
  Ask what happens to that luck as the chunks grow, with 2048 threads on the SM.
]

#question[Which of these touches the most sectors?][
  The array starts at a sector, and `t` runs from 0 to 31.
  #choices(`b[31 - t]`, `b[t + 1]`, `b[0]`, `b[t ^ 1]`)
][
  B, with 5. It wants floats 1 to 32, and the last of those begins a fifth sector. A and D want
  floats 0 to 31 in another order, which is 4 sectors: the order within a warp does not matter. C is
  a single sector, shared by all. Many will pick A, since it runs backwards. The next slide draws B
  and D.
]

#slide[Only the set of sectors matters][
  #sector-map([swapped: `b[t ^ 1]`], t => t.bit-xor(1))
  #sector-map([shifted: `b[t + 1]`], t => t + 1)
  #point[Order is free, a shift costs one sector, and a stride costs many.]
][
  The wires may cross as they like. A misaligned start costs one more sector in four, and the next
  warp usually wants the rest of it, so it is seldom worth much worry. The stride is what to look
  for.
]

#slide[Little's law again: bytes in flight][
  #timeline(
    12,
    (
      [a warp], (0, 0.9, pale-orange, [load]), (0.9, 0.9, pale-orange, [load]),
      (1.8, 9, faint, [waits at the first use]), (10.8, 1.2, pale-orange, [FMA]),
    ),
    ([`b[i]`], (0.9, 9, pale-blue, [about 500 ns, or a thousand cycles])),
    ([`c[i]`], (1.8, 9, pale-green, [travels at the same time])),
    names: 90,
  )
  #figures(
    (
      [500 ns × ⅔ × 3,352 GB/s = 1.1 MB],
      [or *8.5 KB* of loads on each of an H100's 132 SMs, at the least],
    ),
  )
][
  A warp does not stop at a load, but at the first instruction that needs its value, so both loads
  travel together. Two thirds of the triad's bytes are loads. An SM full of threads, each with two
  floats on the way, has 16 KB in flight. That is less spare than it sounds, since a busy memory has
  queues and answers later. There is no room for more threads, so each must ask for more.
]

#slide[One instruction can load 16 bytes][
  #canvas(760, 160, {
    for (row, (name, floats)) in ((`float`, 1), (`float4`, 4)).enumerate() {
      let y = 8 + 80 * row
      words(80, y + 18, name, side: right)
      cells(92, y, 1, 8 * floats, 20, 36, fill: (_, i) => pale(calc.quo(i, floats)))
      for t in range(8) { words(92 + 20 * floats * (t + 0.5), y + 50, t) }
    }
    words(272, 26, [threads 0 to 7 of one request], side: left)
  })
  - The request is 512 consecutive bytes, so it is still coalesced.
  - A `float4`'s address must be a multiple of 16, or the kernel faults.
  - `n` need not be a multiple of 4. Somebody has to finish the tail.
][
  A `float4` is a struct of four floats, `x`, `y`, `z` and `w`, that moves in one instruction.
  Someone will object that this is a chunk of 4, which we have just condemned. The difference is
  that all four floats are in one request, so every byte of every sector is used at once.
]

#predict[Three predictions][
  + The starter's `CHUNK` is 32. How many sectors does one request touch, and how many would do?
  + If every sector touched came from DRAM at 3,352 GB/s, what would the triad measure with chunks
    of 1, 2, 4, 8 and 32?
  + A coalesced triad with 4-byte accesses runs 8 warps on each SM. \ What does Little's law give,
    in GB/s?
][
  Give four minutes. These are the handout's predictions, for an H100. Warn the room that the second
  will not match the measurement everywhere, and that the mismatch is the interesting part. The next
  two slides show the sweeps.
]

#slide[The cost of a stride][
  #plot(lab, "stride")
][
  Ask students to hold their predictions against this. The trend is the one that sectors predict,
  but the details are not: look at chunks of 2, and compare 8 with 32. Do not explain it. What the
  count of sectors leaves out is the handout's second question.
]

#slide[The rate follows the bytes in flight][
  #plot(lab, "in-flight")
][
  Each line is one width of access, with more and more warps on an SM. At the left, twice the bytes
  in flight give nearly twice the rate, as Little's law says. At the right the memory is full.
  Nothing reaches the data sheet, since DRAM also refreshes itself, and turns round between reads
  and writes.
]

#slide[A rate that is too good][
  #plot(lab, "size")
][
  This is one kernel, timed again and again on arrays of each size. Ask which point a hopeful author
  would publish, and which is the speed of the memory. The handout's fourth question asks for the
  reasons at both ends. The rule to state now is that a figure above the data sheet is never good
  news.
]

#assignment(lab, from: reference)[
  Make `triad` in `triad.cu` as fast as a copy, for any `n` from 1 up.
  + *Coalesce.* Neighbouring threads take neighbouring elements.
  + *Widen.* Move a `float4` with each access, and mind the tail.
  The reference measures *#num(fast.rate) GB/s*, and `cudaMemcpy` #num(fast.peer_rate).
][
  It takes about an hour and a half. Step 1 earns the 60 points for predicted speed, with no GPU,
  and step 2 is for the measured speed. The usual slips are at the end of the array: a tail that
  nobody owns, or a `float4` that runs past it. The grader names both.
]
