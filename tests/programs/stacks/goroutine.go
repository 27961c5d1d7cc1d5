// Calls getppid from a goroutine.
package main

import "syscall"

//go:noinline
func inner() {
	syscall.Getppid()
}

//go:noinline
func outer(done chan bool) {
	inner()
	done <- true
}

func main() {
	done := make(chan bool)
	go outer(done)
	<-done
}
