"""Which addresses may be connected to. Nothing here touches the network."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self

from trodden.domain.errors import StartupError

Address = IPv4Address | IPv6Address

_HOST_NAME = re.compile(r"[a-z0-9_.-]*[a-z][a-z0-9_.-]*")
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Some Python versions call these public: protocol assignments, and Azure's channel from a machine to its host.
_ALSO_PRIVATE = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


@dataclass(frozen=True, slots=True)
class AddressRule:
    """Public addresses, and the private hosts and networks that the operator has named."""

    hosts: frozenset[str] = frozenset()
    networks: tuple[IPv4Network | IPv6Network, ...] = ()

    @classmethod
    def parse(cls, allowed: str) -> Self:
        hosts, networks = set(), []
        for entry in filter(None, (part.strip().lower() for part in allowed.split(","))):
            try:
                networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                if not _HOST_NAME.fullmatch(entry):
                    raise StartupError(
                        f"TRODDEN_FETCH_ALLOW: `{entry}` is not a host or a network. "
                        "Write it as wiki.internal, 10.1.2.3 or 10.1.0.0/16, with no scheme or port."
                    ) from None
                hosts.add(entry.rstrip("."))
        return cls(frozenset(hosts), tuple(networks))

    def permits(self, host: str, address: Address) -> bool:
        """Whether `host`, which resolved to `address`, may be reached there."""
        reached = _destination(address)
        named = host.lower().rstrip(".") in self.hosts or any(reached in network for network in self.networks)
        return named or _is_public(reached)


def literal(host: str) -> Address | None:
    """The address that the host spells out, if it is not a name."""
    try:
        return ip_address(host)
    except ValueError:
        return None


def _destination(address: Address) -> Address:
    """Several kinds of IPv6 address are an IPv4 address in a wrapper."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(int(address) & 0xFFFF_FFFF)
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address.is_global and address in _GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_PRIVATE)
