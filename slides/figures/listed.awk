# Prints the bandwidth that common/cards.ini lists for `card`, a name from a recording, or NaN.
BEGIN { sub(/^(NVIDIA )?(GeForce |Tesla )?/, "", card); listed = "NaN" }
/^\[/ { found = $0 == "[" card "]" }
/^aliases/ && index($0 ";", " " card ";") { found = 1 }
found && $1 == "bandwidth_gbs" { listed = $3 }
END { print listed }
