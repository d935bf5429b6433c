// usage: otlp-decode (json | protobuf) <request
//
// Read an OTLP request with the OpenTelemetry Collector's own decoder, and
// print all that it understood, in the Collector's own JSON.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

func main() {
	decoders := map[string]ptrace.Unmarshaler{
		"json":     &ptrace.JSONUnmarshaler{},
		"protobuf": &ptrace.ProtoUnmarshaler{},
	}
	if len(os.Args) != 2 || decoders[os.Args[1]] == nil {
		log.Fatal("usage: otlp-decode (json | protobuf) <request")
	}
	request, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	traces, err := decoders[os.Args[1]].UnmarshalTraces(request)
	if err != nil {
		log.Fatal(err)
	}
	text, err := (&ptrace.JSONMarshaler{}).MarshalTraces(traces)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", text)
}
