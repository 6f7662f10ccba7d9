package main

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/spf13/pflag"

	"flightd/cmd/flightd/internal/config"
	"flightd/internal/testenv"
)

func TestPromisedFlags(t *testing.T) {
	var offered []string
	for _, command := range rootCommand().Commands() {
		offered = append(offered, command.Name())
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			offered = append(offered, fmt.Sprintf("%s --%s", command.Name(), flag.Name))
			if flag.Shorthand != "" {
				offered = append(offered, fmt.Sprintf("%s -%s", command.Name(), flag.Shorthand))
			}
		})
	}
	testenv.KeepsPromise(t, "flags", offered)
}

func TestPromisedConfiguration(t *testing.T) {
	testenv.KeepsPromise(t, "configuration", keysBelow("", reflect.TypeFor[config.Config]()))
}

func keysBelow(prefix string, table reflect.Type) (keys []string) {
	switch table.Kind() {
	case reflect.Pointer, reflect.Slice:
		return keysBelow(prefix, table.Elem())
	case reflect.Map:
		return keysBelow(prefix+"*.", table.Elem())
	case reflect.Struct:
		for field := range table.Fields() {
			if key := field.Tag.Get("toml"); key != "" && key != "-" {
				keys = append(append(keys, prefix+key), keysBelow(prefix+key+".", field.Type)...)
			}
		}
	}
	return keys
}
