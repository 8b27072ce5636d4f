"""The one way out to an address that a user chose."""

from trodden.providers.outbound.addresses import AddressRule
from trodden.providers.outbound.calls import Call, Caps, OutboundError, Refused, Reply, Secret
from trodden.providers.outbound.client import Outbound

__all__ = ["AddressRule", "Call", "Caps", "Outbound", "OutboundError", "Refused", "Reply", "Secret"]
