# Runs the line $1 while git takes the files after $2 for unchanged. They are
# hidden, so git could not read them. $2 is the top of the repository.
#
# The marks go on a copy of the index, which is also git's own lock on it, so the
# user's index never has them.
line=$1 top=$2
shift 2
index=$(git -C "$top" rev-parse --absolute-git-dir)/index || exit
(set -C; : >"$index.lock") || exit
cp -p "$index" "$index.lock" || { rm -f "$index.lock"; exit 1; }
export GIT_INDEX_FILE="$index.lock"
# Entering the files anew drops the marks, and also their times, by which git
# could otherwise miss a change that it was not shown here.
trap 'git -C "$top" --literal-pathspecs ls-files --stage -z -- "$@" | git -C "$top" update-index -z --index-info
	mv -f "$index.lock" "$index"' EXIT
trap 'exit 143' TERM
git -C "$top" update-index --assume-unchanged -- "$@" && "$0" -c -- "$line"
