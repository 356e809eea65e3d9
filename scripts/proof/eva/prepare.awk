# Tunes preprocessed C for Eva, which is too slow and too coarse on it as it is.
# usage: awk -f prepare.awk DRIVER -
#
# A driver gives hints in lines that start with "// Eva:". These can fail a proof, but not pass one:
#   follow MEMBER         its value says what else has been written
#   unroll FUNCTION       follow each turn of its loops, which fill an array
#   split FUNCTION COUNT  in its loops, keep apart the values of the count of an array
# For this one, the driver says why it is sound:
#   replace TEXT by TEXT

FNR == NR {
    if (sub(/^\/\/ Eva: replace /, "") && split($0, texts, " by ") == 2)
        replacements[texts[1]] = texts[2]
    else if ($2 == "Eva:")
        hint[$3, $4] = $NF
    next
}

# With no padding, a structure is initialised if and only if each of its members is.
FNR == 1 { print "#pragma pack(1)" }

# Eva keeps no value for a volatile member, only whether it is set, so most paths lead to one state.
/^struct [a-z_]* \{/, /^\}/ {
    member = $NF
    sub(/;/, "", member)
    if (/^ *(_Bool|enum|size_t|u?int[0-9]+_t|unsigned) [a-z_0-9 ]*[[;]/ && !hint["follow", member])
        $0 = "volatile " $0
    sub(/\*data;/, "*volatile data;")
}

/^[a-z_].*\(/ { name = $0; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name) }
/^ *do$/ { end_of_do = FNR + 2 }

# Paths are kept apart, to tell a call's success from its failure, but merged at a loop's head.
/^ *(for|while) \(/ && FNR != end_of_do {
    sub(/;;/, "; 1;")
    before = "/*@ slevel 0; */"
    if (hint["unroll", name])
        before = before " /*@ loop unroll 32; */"
    if (hint["split", name])
        before = "/*@ dynamic_split " hint["split", name] "; */ " before
    sub(/for \([^;]*;|while \(/, before " & ({ /*@ slevel default; */ ; }),")
}

{
    for (text in replacements)
        if ((at = index($0, text)))
            $0 = substr($0, 1, at - 1) replacements[text] substr($0, at + length(text))
    print
}
