package sandbox

import (
	"strconv"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// neededABI is the first Landlock that enforces both renames and truncation.
const neededABI = 3

// Kernel is what this machine can enforce.
type Kernel struct {
	ABI        int    `json:"abi"` // Landlock's version; 0 without it
	Renames    bool   `json:"renames"`
	Truncation bool   `json:"truncation"`
	Usable     bool   `json:"usable"`
	Cause      string `json:"cause,omitempty"` // why it is not
}

// ProbeKernel asks the running kernel.
func ProbeKernel() Kernel {
	abi, cause := landlockABI()
	k := Kernel{ABI: abi, Renames: abi >= 2, Truncation: abi >= 3, Usable: abi >= neededABI, Cause: cause}
	if !k.Usable && cause == "" {
		lacks := "truncation"
		if !k.Renames {
			lacks = "renames and truncation"
		}
		k.Cause = "this kernel's Landlock is version " + strconv.Itoa(abi) + ", which cannot enforce " + lacks
	}
	return k
}

// Err is nil if the kernel can enforce the sandbox.
func (k Kernel) Err() error {
	if k.Usable {
		return nil
	}
	return &text.Error{
		Code:  text.CodeUnsupported,
		Cause: "the sandbox cannot be enforced: " + k.Cause,
		Cure:  "use Linux 6.2 or later with Landlock enabled",
	}
}
