package service

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/server/internal/command"
	"flightd/server/internal/rpc"
)

// A header named headerPrefix and a setting's name sets it for one call.
// These two ask for a statement's plan in place of its rows.
const (
	headerPrefix  = "flightd-"
	explainHeader = headerPrefix + "explain"
	analyzeHeader = headerPrefix + "analyze"
)

// headerSettings returns the settings among a call's headers. JDBC sends the
// properties of its URL under their bare names, so those count too, and other
// headers are ignored. A hyphen may stand for an underscore, which proxies drop.
func (c *Caller) headerSettings() (engine.Settings, error) {
	settings := engine.Settings{}
	for header := range c.Headers {
		name, prefixed := strings.CutPrefix(header, headerPrefix)
		name = strings.ReplaceAll(name, "-", "_")
		value := rpc.Header(c.Headers, header)
		if header == explainHeader || header == analyzeHeader || ingestOptionOf(header) != "" || !prefixed && (value == "" || !engine.IsSetting(name)) {
			continue
		}
		name, value, err := engine.Setting(name, value)
		if err != nil {
			return nil, fmt.Errorf("header %s: %w", header, err)
		}
		if _, taken := settings[name]; prefixed || !taken {
			settings[name] = value
		}
	}
	return settings, nil
}

func (c *Caller) explain() (*engine.Explain, error) {
	format := rpc.Header(c.Headers, explainHeader)
	if format == "" {
		return nil, nil
	}
	explain := &engine.Explain{Format: format}
	if value := rpc.Header(c.Headers, analyzeHeader); value != "" {
		var err error
		if explain.Analyze, err = strconv.ParseBool(value); err != nil {
			return nil, fault.Invalidf("header %s: %q is neither true nor false", analyzeHeader, value)
		}
	}
	return explain, nil
}

// settingsOf returns the user's settings, under the session's, under the call's.
func (s *sqlService) settingsOf(c *Caller) (engine.Settings, error) {
	headers, err := c.headerSettings()
	if err != nil {
		return nil, err
	}
	settings := engine.Settings{}
	maps.Copy(settings, c.Settings)
	maps.Copy(settings, s.sessions.Settings(c.Session))
	maps.Copy(settings, headers)
	return settings, nil
}

// changeSession refuses a change that a header would go on overriding.
func (s *sqlService) changeSession(c *Caller, change engine.Change) error {
	headers, err := c.headerSettings()
	if err != nil {
		return err
	}
	if fixed, ok := headers[change.Name]; ok && !change.Reset && fixed != change.Value {
		return fault.Invalidf("%s cannot be changed, because this client sends it as a header, with the value %q", change.Name, fixed)
	}
	s.sessions.Apply(c.Session, change)
	return nil
}

func (s *sqlService) SetSessionOptions(ctx context.Context, request *flight.SetSessionOptionsRequest) (*flight.SetSessionOptionsResult, error) {
	refused := map[string]*flight.SetSessionOptionsResultError{}
	for name, value := range request.GetSessionOptions() {
		if !engine.IsSetting(name) {
			refused[name] = &flight.SetSessionOptionsResultError{Value: flight.SetSessionOptionsResultErrorInvalidName}
		} else if err := s.setOption(ctx, name, value); err != nil {
			refused[name] = &flight.SetSessionOptionsResultError{Value: flight.SetSessionOptionsResultErrorInvalidValue}
		}
	}
	return &flight.SetSessionOptionsResult{Errors: refused}, nil
}

// setOption takes an option without a value to reset its setting.
func (s *sqlService) setOption(ctx context.Context, name string, option *flight.SessionOptionValue) error {
	var text string
	switch value := option.GetOptionValue().(type) {
	case nil:
		_, err := s.start(ctx, query{SQL: "RESET " + command.QuoteName(name)})
		return err
	case *pb.SessionOptionValue_StringValue:
		text = value.StringValue
	case *pb.SessionOptionValue_BoolValue:
		text = strconv.FormatBool(value.BoolValue)
	case *pb.SessionOptionValue_Int64Value:
		text = strconv.FormatInt(value.Int64Value, 10)
	default:
		return fault.Invalidf("%s takes text, a boolean or an integer", name)
	}
	name, text, err := engine.Setting(name, text)
	if err != nil {
		return err
	}
	return s.changeSession(callerOf(ctx), engine.Change{Name: name, Value: text})
}

func (s *sqlService) GetSessionOptions(ctx context.Context, _ *flight.GetSessionOptionsRequest) (*flight.GetSessionOptionsResult, error) {
	settings, err := s.settingsOf(callerOf(ctx))
	if err != nil {
		return nil, err
	}
	options := map[string]*flight.SessionOptionValue{}
	for name, value := range s.engine.Effective(settings) {
		options[name] = &flight.SessionOptionValue{OptionValue: &pb.SessionOptionValue_StringValue{StringValue: value}}
	}
	return &flight.GetSessionOptionsResult{SessionOptions: options}, nil
}

func (s *sqlService) CloseSession(ctx context.Context, _ *flight.CloseSessionRequest) (*flight.CloseSessionResult, error) {
	c := callerOf(ctx)
	s.sessions.Close(c.Session)
	s.prepared.DropGroup(c.Session.Name())
	s.prepared.DropGroup(withParameters + c.Session.Name())
	return &flight.CloseSessionResult{Status: flight.CloseSessionResultClosed}, nil
}
