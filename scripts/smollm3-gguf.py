"""Repacks SmolLM3's published weights as GGUF: smollm3-gguf.py FOLDER OUTPUT.

llama.cpp's own converter needs PyTorch, and Ollama's does not know this model.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np


def describe(out, config):
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_eos_token_id(config["eos_token_id"])


def add_vocabulary(out, tokenizer):
    tokens = {i: (text, gguf.TokenType.NORMAL) for text, i in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[i] for i in range(len(tokens))))
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("llama-bpe")
    out.add_add_bos_token(False)
    out.add_token_list(list(texts))
    out.add_token_types(list(kinds))
    out.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])


def tensors(path):
    """Yields each tensor of a safetensors file as raw bfloat16, without reading it in."""
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8], "little")
    index = json.loads(bytes(data[8:start]))
    index.pop("__metadata__", None)
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, not BF16")
        first, end = entry["data_offsets"]
        yield name, data[start + first : start + end].view(np.uint16).reshape(entry["shape"])


def add_weights(out, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for path in sorted(folder.glob("*.safetensors")):
        for source, weights in tensors(path):
            name = names.get_name(source, try_suffixes=[".weight"])
            if weights.ndim == 1:
                out.add_tensor(name, (weights.astype(np.uint32) << 16).view(np.float32))
                continue
            if ".attn_q." in name or ".attn_k." in name:
                # The rows that rotate together are half a head apart here, and neighbours in llama.cpp.
                weights = weights.reshape(-1, 2, half_head, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
            out.add_tensor(name, weights, raw_dtype=gguf.GGMLQuantizationType.BF16)


def main(folder, output):
    config = json.loads((folder / "config.json").read_bytes())
    out = gguf.GGUFWriter(output, "smollm3")
    describe(out, config)
    add_vocabulary(out, json.loads((folder / "tokenizer.json").read_bytes()))
    add_weights(out, folder, config)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


main(Path(sys.argv[1]), sys.argv[2])
