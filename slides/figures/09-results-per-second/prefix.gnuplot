# A window's sum as the difference of two prefix sums.
eval drawing(760, 270)
array values[8] = [3, 1, 4, 1, 5, 9, 2, 6]
left = 150; width = 62; high = 30
eval text(30, 60, "in")
eval text(30, 150, "prefix sums")
prefix = 0
do for [i = 0:8] {
    edge = left + i * width
    eval cell(edge - width / 2 + 4, 135, width - 8, high, i == 2 || i == 6 ? pale_orange : faint, \
              "" . prefix)
    eval centered(edge, 182, "P[" . i . "]")
    if (i < 8) {
        eval centered(edge + width / 2, 28, "" . i)
        eval cell(edge, 45, width, high, i >= 2 && i < 6 ? pale_blue : faint, "" . values[i + 1])
        prefix = prefix + values[i + 1]
    }
}
eval arrow(left + 2 * width, 77, left + 2 * width, 133)
eval arrow(left + 6 * width, 77, left + 6 * width, 133)
eval centered(left + 4 * width, 104, "a window of w = 4")
eval centered(380, 232, "out[2] = 4 + 1 + 5 + 9 = P[6] − P[2] = 23 − 4 = 19")
plot NaN
