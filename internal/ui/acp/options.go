package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/internal/config"
)

// defaultEffort stands for no chosen effort, since an option's value cannot be empty.
const defaultEffort = "default"

// configOptions are the editor's pickers. The mode is among them, because an
// editor that shows these ignores the session's modes.
func (s *session) configOptions(ctx context.Context) []sdk.SessionConfigOption {
	var modes, models, efforts sdk.SessionConfigSelectOptionsUngrouped
	plain := func(value string) sdk.SessionConfigSelectOption {
		return sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(value), Name: value}
	}
	for _, m := range s.modes().AvailableModes {
		modes = append(modes, sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(m.Id), Name: m.Name, Description: m.Description})
	}
	for _, id := range s.modelIDs(ctx) {
		models = append(models, plain(id))
	}
	for _, effort := range []string{defaultEffort, "off", "low", "medium", "high"} {
		efforts = append(efforts, plain(effort))
	}
	picker := func(id sdk.SessionConfigOptionCategory, name, current string, options sdk.SessionConfigSelectOptionsUngrouped) sdk.SessionConfigOption {
		return sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
			Type: "select", Id: sdk.SessionConfigId(id), Category: &id, Name: name,
			CurrentValue: sdk.SessionConfigValueId(current), Options: sdk.SessionConfigSelectOptions{Ungrouped: &options},
		}}
	}
	return []sdk.SessionConfigOption{
		picker(sdk.SessionConfigOptionCategoryMode, "Mode", string(s.agent.Mode()), modes),
		picker(sdk.SessionConfigOptionCategoryModel, "Model", s.agent.Model().ID, models),
		picker(sdk.SessionConfigOptionCategoryThoughtLevel, "Thinking", cmp.Or(s.agent.Effort(), defaultEffort), efforts),
	}
}

// modelIDs lists the session's first model, its current one, and all that have a key. So
// that a session opens quickly, local servers are asked only if its first model is
// local.
func (s *session) modelIDs(ctx context.Context) []string {
	ids := slices.Compact([]string{s.firstModel.ID, s.agent.Model().ID})
	listings, _ := s.agent.Models(ctx, s.firstModel.Local) // the picker still has those two
	for _, l := range listings {
		if !slices.Contains(ids, l.ID) {
			ids = append(ids, l.ID)
		}
	}
	return ids
}

func (s *service) SetSessionConfigOption(ctx context.Context, req sdk.SetSessionConfigOptionRequest) (res sdk.SetSessionConfigOptionResponse, err error) {
	if req.ValueId == nil {
		return res, rpcError(invalidParams, errors.New("every option takes the id of a value"))
	}
	session, err := s.find(req.ValueId.SessionId)
	if err != nil {
		return res, err
	}
	if err := session.setOption(ctx, sdk.SessionConfigOptionCategory(req.ValueId.ConfigId), string(req.ValueId.Value)); err != nil {
		code := codeFor(err)
		if code == internalError {
			code = invalidParams
		}
		return res, rpcError(code, errors.New(session.agent.Scrub(err.Error())))
	}
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: session.configOptions(ctx)}, nil
}

func (s *session) setOption(ctx context.Context, id sdk.SessionConfigOptionCategory, value string) error {
	switch id {
	case sdk.SessionConfigOptionCategoryMode:
		mode, err := config.ParseMode(value)
		if err == nil {
			s.agent.SetMode(mode)
		}
		return err
	case sdk.SessionConfigOptionCategoryModel:
		return s.agent.SetModel(ctx, value)
	case sdk.SessionConfigOptionCategoryThoughtLevel:
		if value == defaultEffort {
			value = ""
		}
		return s.agent.SetEffort(value)
	}
	return fmt.Errorf("there is no option %q", id)
}
