#import "lib/kit.typ": *
#import "../solutions/16-histogram-and-scan/quotes.typ" as measured

#let lab = "16-histogram-and-scan"
#let recorded = measured.times
#let (histogram, scan) = (measured.histogram-rates, measured.scan-rates)

#show: lab-deck.with(lab, [When blocks must combine their results], [
  The first half is the histogram, whose speed depends on its data. The second half is the scan, in
  which blocks of one kernel pass values to each other. Students need shared memory from lab 06,
  atomics from lab 07 and the scan of one block from lab 09. Allow about 50 minutes.
])

#puzzle(from: recorded)[The same code, on different bytes][
  ```c
  atomicAdd(&bins[in[i]], 1);
  ```
  #rows(
    "lrr",
    ([GB/s], [random bytes], [repeated bytes]),
    ([this kernel], num(measured.random.rate, digits: 1), num(measured.skewed.rate, digits: 1)),
    ([CUB, in CUDA 13.0], [2,163], [2,742]),
  )
  #point[Why do repeated values make one kernel slower, and the other faster?]
][
  A histogram counts how often each value occurs. For this kernel, the repeated data is three
  quarters zeros. For CUB it has only two different values. Until now, the time of a kernel depended
  only on the size of its input. Here the data chooses the addresses. Students can explain the first
  row with lab 07. The second row needs lab 06.
]

#slide[Privatisation: each block has its own bins][
  #canvas(760, 240, size: 20pt, {
    for block in range(4) {
      let x = 10 + 190 * block
      cell(x, 0, 170, 36, pale(block), [bytes of block #block])
      for i in range(7) { arrow((x + 19 + 22 * i, 36), (x + 19 + 22 * i, 82)) }
      cell(x, 84, 170, 56, pale(block), [256 bins in \ shared memory])
      arrow((x + 85, 140), (290 + 60 * block, 196))
    }
    cell(240, 198, 280, 40, paper, [256 bins in global memory])
  })
  #point[Each block does 256 global atomics. So use few blocks.]
][
  Updates of one address happen one after another, which is called contention. Each SM has its own
  shared memory, so private bins let all SMs count at the same time. A block clears its bins, counts,
  and adds them to the global bins, with a barrier between those phases. The first and last phases
  have a fixed cost, so a block should count many bytes in a grid-stride loop.
]

#question[Which bytes are slowest in shared memory?][
  Bin `b` is in bank `b % 32`. \ An H100 combines the lanes that add 1 to the same word. \
  The 32 lanes of a warp have these bytes:
  #choices([all 0], [0, 1, …, 31], [0, 2, …, 62], [0, 4, …, 124])
][
  D. Its 32 different bins are in only 8 banks, so the request takes 4 wavefronts. C takes 2, and B
  takes 1. A also takes 1, because the hardware counts the lanes and adds once. A T4 does not do that,
  and A is the slowest there. Random bytes take about 3 wavefronts, which explains CUB's two rates.
]

#example[A copy for each lane has no conflicts][
  #plot(lab, "copies")
][
  This small example has 4 lanes, 4 banks and 8 bins. On the left, bins 1 and 5 are in the same bank.
  On the right, each column is the copy of one lane, and it is entirely in one bank. No data can cause
  a conflict. The real array has 256 rows and 32 columns, and takes 32 KiB. Ask what happens if the two
  indices are exchanged: the data then chooses the bank again.
]

#slide[Inclusive and exclusive scan][
  #canvas(760, 190, size: 22pt, {
    let values = (3, 1, 4, 1, 5, 9, 2, 6)
    let sum-before(i) = values.slice(0, i).sum(default: 0)
    for (row, (name, value)) in (
      ([input], i => values.at(i)), ([inclusive], i => sum-before(i + 1)), ([exclusive], sum-before),
    ).enumerate() {
      words(130, 26 + 66 * row, name, side: right)
      cells(150, 4 + 66 * row, 1, 8, 70, 44, fill: pale(row), label: (_, i) => value(i))
    }
  })
  #point[The last result depends on every element. How can blocks work in parallel?]
][
  An inclusive scan includes the element itself, and an exclusive scan does not. Lab 09 scanned one
  tile in one block. Now the scan covers the whole array. It is used whenever threads produce different
  amounts of output, as in filtering and sorting: the exclusive scan of the amounts tells each thread
  where to write.
]

#example[Reduce-then-scan, in three kernels][
  #rows(
    "lccc",
    ([], [tile 0], [tile 1], [tile 2]),
    ([input], [3, 1, 4, 1], [5, 9, 2, 6], [5, 3, 5, 8]),
    ([1: add up each tile], [9], [22], [21]),
    ([2: scan the totals], [9], [31], [52]),
    ([3: scan each tile], [3, 4, 8, 9], [14, 23, 25, 31], [36, 39, 44, 52]),
  )
  #point[A tile needs one number from the others. But the input is read twice.]
][
  Let the room calculate each row. The sum of a tile's own elements is its total, and the sum up to its
  end is its prefix. Kernel 3 starts each tile from the prefix of the tile before: 0, 9 and 31. The end
  of a kernel orders all blocks, so there is no data race. The cost is that kernel 3 must load the tile
  again.
]

#example[Decoupled look-back, in one kernel][
  #plot(lab, "look-back")
  #point[Publish your total at once. Publish your prefix when you know it.]
][
  A block keeps its tile in registers while it finds the sum before it. It waits only at a tile that is
  still empty. It does not wait for tiles 2 and 3 to finish their own look-back, which is the meaning of
  "decoupled". In a real kernel, a warp looks at 32 tiles at once. Ask what tile 5 will add if it looks
  back before tile 4 has its prefix, and what it will add afterwards.
]

#slide[Do not assume that another block has started][
  #canvas(760, 170, size: 20pt, {
    cell(0, 30, 530, 110, paper, none)
    words(265, 12, [the GPU is full])
    for i in range(3) {
      cell(20 + 170 * i, 50, 150, 70, pale-orange, [block #(i + 1) \ waits for 0])
    }
    cell(590, 50, 170, 70, pale-red, [block 0 \ waits for a place])
    arrow((588, 85), (534, 85))
  })
  ```c
  if (threadIdx.x == 0)
      tile = atomicAdd(next_tile, 1);   // in place of blockIdx.x
  ```
  #point[With a counter, every earlier tile belongs to a block that has started.]
][
  CUDA does not promise an order of blocks, and a block keeps its place on an SM until it ends. So the
  blocks in the picture would wait forever. Today's GPUs usually start blocks in order, which makes this
  mistake hard to find by testing. The counter removes the assumption, for one atomic in each block.
]

#slide[Do not assume that stores arrive in order][
  #timeline(
    12,
    pitch: 52,
    ([writer], (0, 2.4, pale-blue, [value = 42]), (2.4, 2.4, pale-orange, [flag = 1])),
    (`flag`, (0, 5.5, white, [0]), (5.5, 6.5, pale-orange, [1])),
    (`value`, (0, 10.5, white, [old]), (10.5, 1.5, pale-blue, [42])),
    ([reader], (5.8, 2, pale-orange, [sees 1]), (7.8, 2.4, pale-red, [reads old])),
  )
  #point[Two addresses can be in different parts of L2. Either store can arrive first.]
][
  The middle rows show what is in memory. The writer's own thread always sees its stores in order, but
  other threads need not. The reader has a similar problem: its L1 cache can hold an old copy of the
  value, because a store by another SM does not update that cache. Both faults are rare, so the program
  passes most tests.
]

#slide[A memory fence on each side][
  #beside(
    [
      *The block that writes*
      ```c
      *value = 42;
      __threadfence();
      *flag = 1;
      ```
    ],
    [
      *The block that reads*
      ```c
      while (*flag == 0) {}
      __threadfence();
      int result = *value;
      ```
    ],
  )
  #caption[`flag` is a `volatile int *`, so the loop really reads memory each time.]
  #point[A fence orders one thread's accesses. It does not wait for other threads.]
][
  Contrast this with a barrier, which makes the threads of one block wait for each other. The waiting
  here is done by the loop, and the fences only keep the order. The grader's simulator checks this rule,
  and says which fence is missing. In modern CUDA C++, a release store and an acquire load of a
  `cuda::atomic_ref` do the same job.
]

#slide[One word needs no fence][
  #canvas(760, 130, size: 22pt, {
    words(380, 14, [one `unsigned long long`])
    cell(80, 36, 300, 56, pale-orange, [empty, total or prefix])
    cell(380, 36, 300, 56, pale-blue, [the sum])
    words(230, 112, text(grey)[high 32 bits])
    words(530, 112, text(grey)[low 32 bits])
  })
  #point[One volatile store writes both halves. \ A reader that sees the status also has the sum.]
][
  A fence is needed to order two accesses, and here there is only one. An aligned access of 8 bytes is
  never split. CUB does this when the sum is small enough, and uses separate words for larger types. A
  common mistake is to pack a negative sum without converting it to unsigned: its sign then fills the
  high half, and destroys the status.
]

#predict[Four predictions][
  + A block of 1,024 threads has private bins, and counts 1,024 bytes. How many times fewer global
    atomics are there?
  + Three quarters of the bytes are zero. In shared memory, how much faster are 16 copies of the bins
    than one?
  + A copy moves 2,995 GB/s. What rate can reduce-then-scan reach, if we count 8 bytes for each element?
  + A look-back uses tiles of 512 elements. Is it faster than reduce-then-scan?
][
  Give five minutes. All four are about an H100. The first and third are arithmetic. Let the room vote on
  the second and fourth before you show the next slide.
]

#slide(from: recorded)[The measurements][
  #rows(
    "lr",
    ([kernel], [GB/s]),
    ([histogram: global atomics, random bytes], num(measured.random.rate, digits: 1)),
    ([private bins, 1,024 random bytes for each block], num(measured.private.rate)),
    ([private bins, 1,056 blocks, mostly zeros, one copy], num(measured.one-copy.rate)),
    ([the same, with 16 copies], num(measured.copies.rate)),
    ([scan: the two large kernels of reduce-then-scan], num(measured.two-kernels.rate)),
    ([look-back with tiles of 512], num(measured.small-tiles.rate)),
  )
][
  These are simple examples of each method, and not the lab's reference. Private bins gain more than the
  4 times that counting gives, because a warp's global atomics now go to neighbouring bins. Copies do not
  help with repeated values. Reduce-then-scan is at two thirds of a copy. A look-back with small tiles is
  slower than that, because its blocks spend most of their time waiting.
]

#slide(from: (recorded, histogram.from))[The steps of the histogram][
  #step-table(
    step-ratios(lab, "histogram"),
    ([private bins], [0.03]),
    ([few blocks], [0.23]),
    ([loads of 16 bytes], [0.77]),
    ([a copy for each lane], [1.00]),
  )
  #point[
    From #num(histogram.starter) GB/s to the reference's #num(histogram.reference). CUB measures
    #num(histogram.peer).
  ]
][
  These are the steps of the lab, on 1 GiB of random bytes. The predicted ratios are what the grader
  shows with no GPU. Step 3 is about as fast as CUB. The last step removes the bank conflicts, and
  DRAM is then the limit.
]

#slide(from: (recorded, scan.from))[The steps of the scan][
  #step-table(
    step-ratios(lab, "scan"),
    ([reduce-then-scan], [0.42]),
    ([tiles of 8,192 elements], [0.76]),
    ([decoupled look-back, with fences], [0.82]),
    ([the status and the sum in one word], [1.03]),
  )
  #point[
    From #num(scan.starter) GB/s to the reference's #num(scan.reference). CUB measures
    #num(scan.peer).
  ]
][
  The last two steps move the same bytes, so their difference is what the fences cost. This solution of the last step is
  faster than the reference, because fewer of its tiles' states share a line of L2.
]

#assignment(lab)[
  + *`histogram`:* private bins; few blocks; loads of 16 bytes; a copy for each lane.
  + *`scan`:* reduce-then-scan; tiles of 8,192 elements; decoupled look-back; the status and the sum
    in one word.
  The grader finds a missing fence, even if the output is right.
][
  The lab takes about four hours, and the scan is the larger part. Students should grade after each step.
  To earn all the points, they need a look-back with large tiles, and the status and the sum in one
  word.
]
