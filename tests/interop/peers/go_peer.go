// The Go client's lock behind the line protocol that driver.py describes. It has no timeout.
// SPDX-License-Identifier: Apache-2.0
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/samuel/go-zookeeper/zk"
)

func reply(name string, err error) {
	if err != nil {
		fmt.Printf("%s\terror\t0\t%v\n", name, err)
	} else {
		fmt.Printf("%s\tok\n", name)
	}
}

func main() {
	zk.DefaultLogger = log.New(io.Discard, "", 0)
	connection, _, err := zk.Connect(strings.Split(os.Getenv("ZKLOCK_SERVERS"), ","), 30*time.Second)
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	locks := map[string]*zk.Lock{}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		request := strings.Split(input.Text(), "\t")
		name, verb := request[0], request[1]
		lock := locks[name]
		switch verb {
		case "open":
			locks[name] = zk.NewLock(connection, request[3], zk.WorldACL(zk.PermAll))
			reply(name, nil)
		case "acquire":
			go func() { reply(name, lock.Lock()) }()
		case "release":
			go func() { reply(name, lock.Unlock()) }()
		default:
			log.Fatalf("unknown verb %s", verb)
		}
	}
}
