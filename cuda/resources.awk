# Reads the logs of `nvcc -Xptxas -v`, each named for its kernel, and prints the worst figures of each
# kernel and architecture: as C with -v format=c, otherwise as a table.
# With -v enforce=1 it fails if a kernel spills or uses local memory, or lean passes 32 registers on sm_90,
# or a function is missing for an architecture: the host could then not launch it.
function worst(table, value) { if (value + 0 >= table[key] + 0) table[key] = value + 0 }

/Compiling entry function/ {
  kernel = FILENAME; sub(/.*\//, "", kernel); sub(/\..*/, "", kernel)
  architecture = $NF; gsub(/[^0-9]/, "", architecture)
  key = kernel " " architecture
  if (!(key in seen)) { seen[key] = 1; order[++count] = key; architectures[kernel]++ }
  copies[kernel " " $7]++
}
/bytes stack frame/ { worst(local, $1); worst(spill, $5) }
/Used [0-9]+ registers/ { for (i = 1; i < NF; i++) if ($i == "Used") worst(registers, $(i + 1)) }

END {
  if (format == "c") print "#include \"cuda/resources.h\"\nconst CompiledKernel compiled_kernels[] = {"
  for (i = 1; i <= count; i++) {
    key = order[i]; split(key, part, " ")
    if (format == "c")
      printf "  {\"%s\", %d, %d, %d, %d},\n", part[1], part[2], registers[key], spill[key], local[key]
    else
      printf "%-14s sm_%-4d %3d registers, %d bytes of spills, %d bytes of local memory\n",
             part[1], part[2], registers[key], spill[key], local[key]
    if (spill[key] || local[key] || (key ~ /lean 90$/ && registers[key] > 32)) broken = broken " " part[1] "/sm_" part[2]
  }
  if (format == "c") print "  {0}};"
  for (name in copies) {
    split(name, part, " ")
    if (enforce && copies[name] != architectures[part[1]]) { print "not compiled for every architecture: " name; exit 1 }
  }
  if (enforce && (broken || !count)) { print "over the register budget:" (count ? broken : " no kernel found"); exit 1 }
}
