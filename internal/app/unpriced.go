package app

import (
	"context"
	"fmt"

	"github.com/mentask-go/mentask/internal/provider"
)

func unpricedText(model string) string {
	return fmt.Sprintf("the price of %s is unknown, so the cost limit cannot hold; give input_price and output_price under [models.%[1]q] in config.toml", model)
}

// confirmUnpriced warns before a turn if the model has no price and so the cost limit
// cannot hold. It asks an interactive user before each turn, until they agree.
func (s *Session) confirmUnpriced(ctx context.Context) {
	if s.config().MaxCost == 0 || !provider.Unpriced(s.provider()) {
		return
	}
	model := s.Model().ID
	s.warner("limit")(unpricedText(model))
	if allowed, _ := s.allowsUnpriced.Load(model); allowed == true || !s.opts.Interactive || s.sessionOpts.AskUser == nil {
		return
	}
	const stop, goOn = "Stop", "Go on without a limit"
	answer, _ := s.sessionOpts.AskUser(ctx, "The cost limit cannot hold for "+model+". Go on?", []string{stop, goOn}) // no answer is a no
	s.allowsUnpriced.Store(model, answer == goOn)
}

// refusedUnpriced fails if the user chose not to go on with the current model.
func (s *Session) refusedUnpriced() error {
	if allowed, _ := s.allowsUnpriced.Load(s.Model().ID); allowed == false && s.config().MaxCost > 0 && provider.Unpriced(s.provider()) {
		return fmt.Errorf("stopped, because the cost of %s cannot be counted", s.Model().ID)
	}
	return nil
}
