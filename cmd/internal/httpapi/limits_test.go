package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestRequestLimiter_SellerAndTotalLimits(t *testing.T) {
	limiter := newRequestLimiter()
	acquireAll := func(seller string) (int, *Problem) {
		for acquiredCount := 0; ; acquiredCount++ {
			if err := limiter.acquire(seller); err != nil {
				return acquiredCount, NewProblem(err)
			}
		}
	}

	acquiredCount, problem := acquireAll("large")
	require.Equal(t, maxSellerRequests, acquiredCount)
	require.Equal(t, http.StatusTooManyRequests, problem.Status)
	require.NotEmpty(t, problem.GetHeaders().Get("Retry-After"))

	acquiredCount, problem = acquireAll("small")
	require.Equal(t, maxRequests-maxSellerRequests, acquiredCount)
	require.Equal(t, http.StatusServiceUnavailable, problem.Status)
	require.Equal(t, station.CodeBusy, problem.Code)

	limiter.release("large")
	acquiredCount, _ = acquireAll("small")
	require.Equal(t, 1, acquiredCount)
}
