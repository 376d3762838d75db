package fixture

var saved func() bool

func once(yield func() bool) { saved = yield; yield() }

func quietly(yield func() bool) {
	defer func() { say("swallowed", recover()) }()
	yield()
}

func caseYieldAfterTheLoop() {
	again := func() { saved() }
	for range once {
	}
	try(again)
	try(again)
	for range once {
		break
	}
	try(again)
	func() {
		for range once {
			return
		}
	}()
	try(again)
	try(func() {
		for range once {
			panic("body")
		}
	})
	try(again)
}

func caseYieldAfterNestedLoops() {
	var outer func() bool
loop:
	for range once {
		outer = saved
		for range once {
			break loop
		}
	}
	try(func() { saved() })
	try(func() { outer() })
	for range once {
		goto end
	}
end:
	try(func() { saved() })
}

func caseYieldInsideTheBody() {
	for range once {
		saved()
	}
}

func caseYieldAfterAPanic() {
	for range func(yield func() bool) { quietly(yield); yield() } {
		panic("body")
	}
}

func caseTheFaultIsSwallowed() {
	for range func(yield func() bool) { yield(); quietly(yield); quietly(yield) } {
		break
	}
	say("after the loop")
}

// Every recover of this file is inside a deferred literal, so that this one
// must be noticed by itself.
func caseRecoverInTheBody() {
	defer func() {
		for range once {
			say(recover())
		}
	}()
	panic("deferring")
}
