# Tunes preprocessed C for Eva, without changing which bytes it reads or writes.
# usage: awk -f prepare.awk hints.txt -

FNR == NR {
    if (/^[a-z]/) hints[$1] = $2
    next
}

# With no padding, a structure is initialised if and only if each of its members is.
FNR == 1 { print "#pragma pack(1)" }

# Eva keeps no value for a volatile member, only whether it is set, so most paths lead to one state.
/^struct [a-z_]* \{/, /^\}/ {
    member = $NF
    sub(/;/, "", member)
    if (/^ *(_Bool|enum|size_t|u?int[0-9]+_t|unsigned) [a-z_0-9 ]*[[;]/ && hints[member] != "member")
        $0 = "volatile " $0
    sub(/\*data;/, "*volatile data;")
}

/^[a-z_].*\(/ { name = $0; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name) }
/^ *do$/ { end_of_do = FNR + 2 }

# Paths are kept apart, to tell a call's success from its failure, but merged at a loop's head.
FNR != end_of_do {
    before = "/*@ slevel 0; */"
    if (hints[name] == "unroll")
        before = before " /*@ loop unroll 32; */"
    else if (hints[name] != "")
        before = "/*@ dynamic_split " hints[name] "; */ " before
    sub(/^ *for \([^;]*;|^ *while \(/, before " & ({ /*@ slevel default; */ ; }),")
}

{ print }
