package station

import (
	"context"
	"crypto/rand"
	"time"
)

// Token lets a seller use the API. The catalog keeps only its hash, as the record's ID.
type Token struct {
	Seller   string     `json:"seller"`
	Terminal TerminalID `json:"terminal,omitempty"` // zero for every channel terminal
	Carrier  string     `json:"carrier,omitempty"`  // if set, the token only reads that carrier's orders
	Added    time.Time  `json:"added"`
}

func tokenRecordID(secret string) string { return DigestOf("token", secret).String() }

// AddToken makes a token for use at a terminal, and returns its secret.
func (o *Office) AddToken(ctx context.Context, by Actor, at Terminal, seller, carrier string) (string, error) {
	seller, err := CleanName("name", seller)
	if err != nil {
		return "", err
	}
	if seller == "" {
		return "", Errorf(Invalid, "a token needs its seller's name")
	}
	carrier, err = o.resolveCarrier(ctx, carrier)
	if err != nil {
		return "", err
	}
	token := Token{Seller: seller, Carrier: carrier, Added: o.Now()}
	if at.Kind != Channel {
		token.Terminal = at.ID
	}
	secret := "wk_" + rand.Text()
	return secret, o.Amend(ctx, by, func(_ *Catalog, change *Amendment) error {
		change.Put(NewRecord(TokenRecord, tokenRecordID(secret), token))
		change.Log(Note{Action: "token_add", Subject: seller, Detail: carrier})
		return nil
	})
}

// RevokeTokens removes every token of a seller, and releases its holds.
func (o *Office) RevokeTokens(ctx context.Context, by Actor, seller string) error {
	err := o.Amend(ctx, by, func(c *Catalog, change *Amendment) error {
		for id, token := range c.Tokens {
			if token.Seller == seller {
				change.Put(Record{Kind: TokenRecord, ID: id})
			}
		}
		if len(change.records) == 0 {
			return Errorf(NotFound, "seller %q has no token; `wicket token list` lists them", seller)
		}
		change.Log(Note{Action: "token_revoke", Subject: seller})
		return nil
	})
	if err != nil {
		return err
	}
	return o.releaseRevokedSeller(ctx, seller)
}

// Authenticate returns the token with that secret, if it is good at this terminal.
func (t *Till) Authenticate(ctx context.Context, secret string) (Token, error) {
	id := tokenRecordID(secret)
	token, ok := t.Catalog().Tokens[id]
	if !ok && secret != "" && t.earlyRefreshes.Allow() && t.Refresh(ctx) == nil {
		token, ok = t.Catalog().Tokens[id] // it may have been made a moment ago
	}
	if !ok || token.Terminal != t.Terminal.ID && (token.Terminal != 0 || t.Terminal.Kind != Channel) {
		return Token{}, Errorf(Unauthorized, "this token is not good here; make one with `wicket token add`")
	}
	return token, nil
}
