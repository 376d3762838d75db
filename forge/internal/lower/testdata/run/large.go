package fixture

type sieve struct {
	n    int
	bits [5000]bool
	rows [3][400]int
}

type holder struct {
	name string
	sieve
}

var shared holder

func (s *sieve) mark(i int) { s.bits[i] = true; s.rows[i%3][i%400]++; s.n++ }

func total(row [400]int) (sum int) {
	for _, n := range row {
		sum += n
	}
	row[0] = 99
	return sum
}

func copied() (s sieve) {
	defer func() { s.n++ }()
	return shared.sieve
}

func caseLargeValues() {
	for i := 0; i < 5000; i += 7 {
		shared.mark(i)
	}
	list := []holder{shared, {}}
	list[1].mark(1)
	list[0].rows[1], list[1].rows[1] = list[1].rows[1], list[0].rows[1]
	cell := &list[0].rows[1][1]
	*cell += 10
	say(shared.bits[5:9], cap(shared.bits[4990:]), total(shared.rows[1]), total(list[0].rows[1]), shared.rows[1][0], copied().n, list[0] == shared)
	for range 2 {
		var local [600]int
		local[1]++
		say(local[:2], map[int]sieve{1: shared.sieve}[1].bits[7])
	}
	var none *holder
	try(func() { none.mark(0) })
	try(func() { say(none.bits[:1]) })
	try(func() { say(list[len(list)].n) })
	try(func() { say(shared.rows[shared.n][0]) })
	try(func() { say(shared.bits[:shared.n*10]) })
}
