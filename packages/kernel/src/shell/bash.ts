// The bash side of the runner. All of it must work in bash 3.2, which macOS ships.

export function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** A line that runs a helper unseen by `set -x`, and keeps `$?` without tripping `set -e`. */
const quietly = (command: string) => `{ ${command} && :; } 2>/dev/null`;

/** A shell sends us messages, each ended by a NUL: its variables, and the two that start with these words. */
export const HOLD = "hold";
export const FUNCTIONS = "functions";

const REPORT = quietly("__lanebook_report");

/**
 * Runs in a cell's bash before it has a cell, and ends by reading its prelude from descriptor 3. Values come that way
 * so that neither their size nor their quotes matter, and so that no secret is on the disk or in a process list.
 */
export const BOOT = `__lanebook_first_line=$LINENO
unset __lanebook_boot
__lanebook_names= __lanebook_sourced= __lanebook_functions=
__lanebook_report() {
  local __lanebook_status=$? IFS=' '
  [ "$BASH_SUBSHELL" -gt "\${1-0}" ] || {
    builtin export -p
    [ -z "$__lanebook_names$__lanebook_sourced" ] ||
      builtin declare -p __lanebook_sourced $__lanebook_names $__lanebook_sourced
    [ -z "$__lanebook_functions" ] || { builtin printf '\\0${FUNCTIONS}'; builtin export -pf; }
    builtin printf '\\0'
  } >|"$__lanebook_reports"
  return $__lanebook_status
}
# A shell has one EXIT trap, so the script's own is wrapped in ours.
trap() {
  { local trace=$- signal action; set +x; } 2>/dev/null
  [ "\${1-}" != -- ] || shift
  case $#:\${1-} in
    0:* | *:-?*) builtin trap "$@" || return; set -- ;;
    1:*) set -- - "$1" ;;
  esac
  for signal in \${2+"\${@:2}"}; do
    action=$1
    case $BASH_SUBSHELL:$signal in
      0:0 | 0:[Ee][Xx][Ii][Tt] | 0:SIGEXIT)
        [ "$action" != - ] || action=
        action=${quote(REPORT)}$'\\n'$action$'\\n'${quote(REPORT)} ;;
      # Bash puts these three back when a function has only reset them, and would fire RETURN for this function.
      *:[Ee][Rr][Rr] | *:[Dd][Ee][Bb][Uu][Gg]) [ "$action" != - ] || action= ;;
      *:[Rr][Ee][Tt][Uu][Rr][Nn])
        [ "$action" != - ] || action=
        builtin printf -v action 'builtin trap -- %q RETURN' "$action" ;;
    esac
    builtin trap -- "$action" "$signal" || return
  done
  case $trace in *x*) set -x ;; esac
}
if [ "\${BASH_VERSINFO[0]}\${BASH_VERSINFO[1]}" -ge 41 ]; then
  __lanebook_take() { TMOUT= LC_ALL=C IFS= builtin read -r -N "$2" "$1" <&3 || exit 255; }
else
  __lanebook_take() { TMOUT= LC_ALL=C IFS= builtin read -r -d '' -n "$2" "$1" <&3 || exit 255; }
fi
TMOUT= read -r __lanebook_prelude <&3 || exit 255
__lanebook_take __lanebook_prelude "$__lanebook_prelude"
eval "$__lanebook_prelude"
unset __lanebook_prelude
# Older versions count the lines of a command from 0.
[ $__lanebook_first_line != 0 ] || __lanebook_code=$'\\n'$__lanebook_code
`;

/** One line, so that the code's first line is line 1 in bash's messages. */
export const CELL_COMMAND = 'eval "$__lanebook_boot"; eval "$__lanebook_code"';
export const CELL_ARGUMENTS = ["--norc", "-e", "-o", "pipefail", "-c", CELL_COMMAND, "bash"];

export const REPORT_ON_EXIT = `builtin trap ${quote(REPORT)} EXIT`;

/** `exec PROGRAM` runs no EXIT trap. The substitution reports, and expands to no word at all. */
export const REPORT_ON_EXEC = `shopt -s expand_aliases; alias exec=${quote(`exec $(${quietly("__lanebook_report 1")} || :)`)}`;

const WATCH = '{ __lanebook_watch "$_" || : "$_"; } 2>/dev/null';

const WATCHER = `
__lanebook_held= __lanebook_alert=
__lanebook_watch() {
  set -- "\${BASH_COMMAND:0:120}"
  case $1 in set\\ *x* | shopt\\ *xtrace*) builtin trap ${quote(WATCH)} DEBUG ;; esac
  [ "$BASH_SUBSHELL" = 0 ] || return 0
  set -- "$1" "\${1%%=*}" ""
  case $1 in
    export\\ * | declare\\ -*x* | typeset\\ -*x* | local\\ -*x* | eval\\ * | source\\ * | .\\ *) set -- "$1" "" 1 ;;
  esac
  case $2 in "$1" | "" | *[!A-Za-z0-9_]*) ;; *)
    # What a sourced file assigns is carried on like an export, unless its name marks it as private.
    case "\${FUNCNAME[1]-}:$2:$__lanebook_sourced " in source:_* | *" $2 "*) ;;
      source:*) __lanebook_sourced="$__lanebook_sourced $2" ;;
    esac
    case "\${-//[!ax]}: $__lanebook_names $__lanebook_sourced " in [ax]* | *" $2 "*) set -- "$1" "" 1 ;; esac
  esac
  case $__lanebook_held:$3 in
    :1) builtin printf '${HOLD}\\0' >|"$__lanebook_reports" ;;
    1:) __lanebook_report ;;
  esac
  __lanebook_held=$3
  case $3\${-//[!a]}:\${FUNCNAME[*]}:\${1:0:4} in
    [1a]* | *source* | *:set\\ ) __lanebook_alert=! ;;
    *) __lanebook_alert= ;;
  esac
}`;

/**
 * Reports exports as they happen. It says `HOLD` before a command that may set a credential, since the command or its
 * trace can print the value, and reports before the next command that cannot. `names` count before their export.
 */
export function reportAsItGoes(names: string[], { inFunctions }: { inFunctions: boolean }): string {
  // The trap runs before every command, so most get no further than this test. `set -x` would show it, and ends it.
  const starts = ["\\!", "export", "declare", "typeset", "local", "eval", "source", ".\\ ", "set", "shopt", ...names];
  const filtered = `case $__lanebook_alert$BASH_COMMAND in ${starts.join("*|")}*) ${WATCH};; esac`;
  const install = inFunctions ? `set -T; builtin trap ${quote(filtered)} DEBUG` : `builtin trap ${quote(WATCH)} DEBUG`;
  return `__lanebook_names='${names.join(" ")}'${WATCHER}\n${install}`;
}

/**
 * A launcher: it starts a bash for the next cell, waits for it, says how it ended and, if its process group
 * lives on, which that is. Then it starts another. Job control
 * gives each its own process group, and the turn is added to its mark.
 * A status from 128 up may mean that we are gone, so the launcher then ends too.
 */
export const LAUNCHER = `
command -p mkfifo -m 600 "$1.stdout" "$1.stderr" "$1.reports" || exit
exec 2>/dev/null
echo ready
__lanebook_turn=0
while :; do
  set -m
  eval "$2.$__lanebook_turn"' __lanebook_boot=$3 "$BASH" "\${@:4}" 3<&0 </dev/null >/dev/null &'
  set +m
  wait $!
  __lanebook_status=$?
  if kill -0 -- -$!; then echo $__lanebook_status $!; else echo $__lanebook_status; fi
  [ $__lanebook_status -lt 128 ] || exit
  __lanebook_turn=$((__lanebook_turn + 1))
done`;
