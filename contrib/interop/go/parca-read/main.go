// usage: parca-read <profile
//
// Give a pprof profile to the code with which Parca's server checks and takes
// one, and print as JSON how it would be filed, a line for each type of value.
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"

	store "github.com/parca-dev/parca/gen/proto/go/parca/profilestore/v1alpha1"
	"github.com/parca-dev/parca/pkg/normalizer"
	"github.com/parca-dev/parca/pkg/profile"
)

type summary struct {
	profile.Meta
	Samples int
	Total   int64
}

func main() {
	raw, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	name := &store.Label{Name: "__name__", Value: "git"}
	request := &store.WriteRawRequest{
		Series: []*store.RawProfileSeries{{
			Labels:  &store.LabelSet{Labels: []*store.Label{name}},
			Samples: []*store.RawSample{{RawProfile: raw}},
		}},
	}
	taken, err := normalizer.NormalizeWriteRawRequest(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	for _, filed := range taken.Series[0].Samples[0] {
		line := summary{Meta: filed.Meta, Samples: len(filed.Samples)}
		for _, sample := range filed.Samples {
			line.Total += sample.Value
		}
		if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
			log.Fatal(err)
		}
	}
}
