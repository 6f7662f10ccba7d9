package server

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
)

// A header named headerPrefix and a setting's name sets it for one call.
// These two ask for a statement's plan in place of its rows.
const (
	headerPrefix  = "flightd-"
	explainHeader = headerPrefix + "explain"
	analyzeHeader = headerPrefix + "analyze"
)

func canonicalSettings(given map[string]string) (engine.Settings, error) {
	settings := make(engine.Settings, len(given))
	for name, value := range given {
		name, value, err := engine.Setting(name, value)
		if err != nil {
			return nil, err
		}
		settings[name] = value
	}
	return settings, nil
}

// headerSettings returns the settings among a call's headers. JDBC sends the
// properties of its URL under their bare names, so those count too, and other
// headers are ignored. A hyphen may stand for an underscore, which proxies drop.
func (c *caller) headerSettings() (engine.Settings, error) {
	settings := engine.Settings{}
	for header := range c.headers {
		name, prefixed := strings.CutPrefix(header, headerPrefix)
		name = strings.ReplaceAll(name, "-", "_")
		value := lastHeader(c.headers, header)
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

func (c *caller) explain() (*engine.Explain, error) {
	format := lastHeader(c.headers, explainHeader)
	if format == "" {
		return nil, nil
	}
	explain := &engine.Explain{Format: format}
	if value := lastHeader(c.headers, analyzeHeader); value != "" {
		var err error
		if explain.Analyze, err = strconv.ParseBool(value); err != nil {
			return nil, fault.Invalidf("header %s: %q is neither true nor false", analyzeHeader, value)
		}
	}
	return explain, nil
}

// settingsOf returns the user's settings, under the session's, under the call's.
func (s *sqlService) settingsOf(c *caller) (engine.Settings, error) {
	headers, err := c.headerSettings()
	if err != nil {
		return nil, err
	}
	settings := engine.Settings{}
	maps.Copy(settings, c.settings)
	maps.Copy(settings, s.sessions.get(c))
	maps.Copy(settings, headers)
	return settings, nil
}

// changeSession refuses a change that a header would go on overriding.
func (s *sqlService) changeSession(c *caller, change engine.Change) error {
	headers, err := c.headerSettings()
	if err != nil {
		return err
	}
	if fixed, ok := headers[change.Name]; ok && !change.Reset && fixed != change.Value {
		return fault.Invalidf("%s cannot be changed, because this client sends it as a header, with the value %q", change.Name, fixed)
	}
	s.sessions.apply(c, change)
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
		_, err := s.start(ctx, query{SQL: "RESET " + quoteName(name)})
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
	s.sessions.close(c)
	s.prepared.DropGroup(c.session.current)
	s.prepared.DropGroup(withParameters + c.session.current)
	return &flight.CloseSessionResult{Status: flight.CloseSessionResultClosed}, nil
}
