#!/bin/sh
# Sets up and serves a small real model, SmolLM3-3B, for the opt-in tests and the
# task benchmark. Needs micromamba, curl, Python 3 and about 20 GB in DIR.
#
#   local-model.sh setup DIR          install the servers; download and convert the model
#   local-model.sh llama DIR [PORT]   run llama-server on loopback, by default on 8080
#   local-model.sh ollama DIR [PORT]  run Ollama on loopback, by default on 11434
#
# THREADS sets how many cores llama-server uses; the default is all of them.
# LLAMA_SERVER is the path of another build. One made for this processor is several
# times faster than conda-forge's.
set -eu

usage() {
	sed -n '5,7s/^#  *//p' "$0" >&2
	exit 2
}
[ $# -ge 2 ] || usage
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2/home"
cd "$2"
dir=$PWD
weights=smollm3-3b.gguf

# private_ollama PORT ARG... runs Ollama apart from any other on this machine.
private_ollama() {
	port=$1
	shift
	exec env HOME="$dir/home" OLLAMA_MODELS="$dir/home/.ollama/models" OLLAMA_HOST="127.0.0.1:$port" OLLAMA_NO_CLOUD=1 \
		"$dir/ollama/bin/ollama" "$@"
}

install() {
	[ -d "$1/bin" ] || micromamba create -y -p "$dir/$1" -c conda-forge "$2=*=cpu*"
}

download() {
	mkdir -p hf
	for file; do
		[ -f "hf/$file" ] && continue
		curl -fSL -o download.part "https://huggingface.co/HuggingFaceTB/SmolLM3-3B/resolve/main/$file"
		mv download.part "hf/$file"
	done
}

convert() {
	python3 -m venv python
	python/bin/pip install --quiet gguf==0.19.0
	python/bin/python "$here/smollm3-gguf.py" hf unquantised.gguf
	llama/bin/llama-quantize unquantised.gguf "$weights.part" Q4_K_M
	mv "$weights.part" "$weights"
	rm unquantised.gguf
}

setup() {
	install llama llama.cpp
	install ollama ollama
	if [ ! -f "$weights" ]; then
		download config.json tokenizer.json model-00001-of-00002.safetensors model-00002-of-00002.safetensors
		convert
	fi
	download chat_template.jinja
	cat "$here/smollm3-calls.jinja" hf/chat_template.jinja >template.jinja
	(private_ollama "$1" serve) >ollama.log 2>&1 &
	server=$!
	trap 'kill "$server"' EXIT
	until grep -q 'Listening on' ollama.log; do
		kill -0 "$server" || { cat ollama.log >&2 && exit 1; }
		sleep 1
	done
	cp "$here/smollm3.Modelfile" Modelfile
	(private_ollama "$1" create smollm3 -f Modelfile)
}

case $1 in
setup) setup "${3:-21434}" ;;
llama)
	exec "${LLAMA_SERVER:-llama/bin/llama-server}" --model "$weights" --alias smollm3 --host 127.0.0.1 --port "${3:-8080}" \
		--ctx-size 8192 --parallel 1 --threads "${THREADS:--1}" --temp 0 --jinja --chat-template-file template.jinja
	;;
ollama) private_ollama "${3:-11434}" serve ;;
*) usage ;;
esac
