# Goes before a checked command, as one line and without these comments, so that the
# command's errors keep their line numbers. It writes to descriptor 3 the exit codes of
# each pipeline that has one other than 0. For a failure that nothing tests, it adds a "-".
# Unlike pipefail and -e, it changes nothing of what runs.
[ -z "$BASH" ] || {
	exec 19>&3 3>&-;
	_mentask_seen= _mentask_level=;
	_mentask_report() {
		local IFS=' ';
		case $_mentask_seen in *"($*)"*) ;; *) _mentask_seen="$_mentask_seen($*)"; echo "$*" >&19;; esac;
	};
	_mentask_look='case "${PIPESTATUS[@]}" in *[1-9]*) _mentask_report "${PIPESTATUS[@]}";; esac';
	trap '_mentask_report "$? -"' ERR;
	set -T;
# A subshell inherits the DEBUG trap, but needs an EXIT trap of its own.
	trap "$_mentask_look"'; case $_mentask_level in "$BASH_SUBSHELL") ;; *) _mentask_level=$BASH_SUBSHELL; trap "$_mentask_look" EXIT;; esac' DEBUG;
};
