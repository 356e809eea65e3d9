# Bash completion for proctape. Commands, options and kinds are asked of the program itself.
# shellcheck shell=bash

_proctape_offer() {
    local word
    for word; do
        [[ $word != "$current"* ]] || COMPREPLY+=("$word")
    done
}

_proctape_offer_words() {
    local words
    read -r -d '' -a words <<<"$1"
    _proctape_offer "${words[@]}"
}

# Leaves the word to readline, which knows how to quote paths.
_proctape_offer_paths() {
    compopt -o "$1"
}

_proctape_offer_process_names() {
    local file name
    for file in /proc/[0-9]*/comm; do
        # Readline inserts a match as it is, so one that would need quoting is left out.
        IFS= read -r name 2>/dev/null <"$file" && [[ $name != *[![:alnum:]._+-]* ]] &&
            _proctape_offer "$name"
    done
}

# Takes the placeholder that --help shows for the value.
_proctape_offer_value() {
    local pids
    case $1 in
    FILE | INPUT) _proctape_offer_paths default ;;
    DIR | PATH) _proctape_offer_paths dirnames ;;
    FORMAT) _proctape_offer perfetto json csv atrace-json ;;
    TIME) _proctape_offer kill peak ;;
    GROUPING) _proctape_offer cgroup name tree ;;
    COLUMN) _proctape_offer memory cpu growth swap pid ;;
    EVENTS) _proctape_offer memory sched ;;
    PID) pids=(/proc/[0-9]*) && _proctape_offer "${pids[@]#/proc/}" ;;
    all\|apps\|*) _proctape_offer all apps && _proctape_offer_process_names ;;
    GLOB | NAME*) _proctape_offer_process_names ;;
    esac
}

# Completes the command that follows "--", which is word $1.
_proctape_offer_command() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif ((COMP_CWORD == $1)); then
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
    else
        _proctape_offer_paths default
    fi
}

_proctape() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 command=${COMP_WORDS[1]} i
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help && $COMP_CWORD == 2 ]]; then
        [[ $current != -* ]] || _proctape_offer --help --version
        _proctape_offer_words "$("$program" --help 2>/dev/null |
            sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p')"
        return 0
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ($command == record || $command == exec) && ${COMP_WORDS[i]} == -- ]]; then
            _proctape_offer_command $((i + 1))
            return 0
        fi
    done

    # Bash splits --option=value into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    local line names=() option='^  ((-.), |    )(--[^ ]+)( ([^ ]+))? '
    while IFS= read -r line; do
        [[ $line =~ $option ]] || continue
        names+=("${BASH_REMATCH[3]}")
        if [[ ${BASH_REMATCH[5]} && ($previous == "${BASH_REMATCH[2]}" ||
            $previous == "${BASH_REMATCH[3]}") ]]; then
            _proctape_offer_value "${BASH_REMATCH[5]}"
            return 0
        fi
    done < <("$program" help "$command" 2>/dev/null)

    if [[ $current == -* || $command == record ]]; then
        _proctape_offer "${names[@]}"
    elif [[ $command == parse && $previous == parse ]]; then
        _proctape_offer_words "$("$program" parse --kinds 2>/dev/null | cut -d' ' -f1)"
    else
        _proctape_offer_paths default
    fi
    return 0
}

complete -F _proctape proctape
