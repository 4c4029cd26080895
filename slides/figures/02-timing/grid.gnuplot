# Blocks of 4 x 4 threads over a table of 5 rows and 10 columns.
eval drawing(760, 330)
left = 190; top = 50; side = 30; gap = 6
x(col) = left + col * side + col / 4 * gap
y(row) = top + row * side + row / 4 * gap
do for [row = 0:7] {
    do for [col = 0:11] {
        color = row == 4 && col == 9 ? orange : row < 5 && col < 10 ? pale_blue : faint
        eval box(x(col), y(row), side, side, color)
    }
}
do for [block = 0:2] {
    eval centered(x(4 * block + 2), top - 18, "blockIdx.x = " . block)
}
do for [block = 0:1] {
    eval text(70, y(4 * block + 2), "blockIdx.y = " . block)
}
eval text(612, y(4) + 6, "row 4, col 9")
eval text(612, y(4) + 26, "is out[49]")
eval arrow(604, y(4) + 15, x(10) + 2, y(4) + 15)
eval centered(380, 314, "The grey threads are outside the table, and must store nothing.")
plot NaN
