# Reads "add PGID" and "drop PGID" until its input closes, which means that
# mentask is dead. Then it ends those groups, and every process whose
# environment holds the mark in $1.
trap '' HUP INT TERM
mark=$1
groups=' '
while read -r verb id; do
	case $verb$groups in
	add*) groups="$groups$id " ;;
	drop*" $id "*) groups="${groups%% $id *} ${groups#* $id }" ;;
	esac
done

send() {
	found=1
	for file in $(grep -lsF -e "$mark" /proc/[0-9]*/environ); do
		id=${file#/proc/}
		id=${id%/environ}
		kill -s "$1" "$id" && found=0
		# It may lead a group that mentask died before it could add.
		groups="$groups$id "
	done
	for id in $groups; do
		kill -s "$1" -- "-$id" && found=0
	done
	return $found
}

# A process shows no environment while it starts another program, so a first look
# may find nothing. The numbers of groups that are gone may be given out again.
send TERM || groups=' '
sleep 0.5
# Twice, because a process may fork between being found and being killed.
send KILL && send KILL
