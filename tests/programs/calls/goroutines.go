// Makes calls whose stacks move, whose threads change, and that are preempted or panic.
package main

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

//go:noinline
func tGrow(depth int) int {
	var room [64]int
	room[depth%64] = 1
	if depth == 1 {
		return 1
	}
	return tGrow(depth-1) + room[depth%64]
}

//go:noinline
func tYield() {
	runtime.Gosched()
}

//go:noinline
func tSpin(stop *int32) {
	for atomic.LoadInt32(stop) == 0 {
	}
}

//go:noinline
func tPanic() {
	panic("on purpose")
}

//go:noinline
func tRecover() {
	defer func() { _ = recover() }()
	tPanic()
}

func inParallel(count int, work func()) {
	var group sync.WaitGroup
	for i := 0; i < count; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			work()
		}()
	}
	group.Wait()
}

func main() {
	runtime.GOMAXPROCS(4)
	switch os.Args[1] {
	case "grow":
		inParallel(4, func() { tGrow(200) })
	case "migrate":
		inParallel(8, func() {
			for i := 0; i < 50; i++ {
				tYield()
			}
		})
	case "preempt":
		var stop, started int32
		inParallel(7, func() {
			if atomic.AddInt32(&started, 1) < 7 {
				tSpin(&stop)
				return
			}
			runtime.GC()
			atomic.StoreInt32(&stop, 1)
		})
	case "panic":
		tRecover()
		tRecover()
	}
	fmt.Println("ok")
}
