// Package bench measures the whole agent against a model server that answers at
// once. The benchmarks of single parts are in their packages; bench/run runs all.
package bench
