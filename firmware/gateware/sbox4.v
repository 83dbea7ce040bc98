// Four-bit S-boxes. TABLE lists the outputs for inputs 0 to 15, from left to right.

module sbox4 #(parameter [63:0] TABLE = 0) (input [3:0] in, output [3:0] out);
    assign out = TABLE[{~in, 2'b00} +: 4];
endmodule

// The S-box on every nibble of a word.
module sbox4_layer #(parameter [63:0] TABLE = 0, parameter BITS = 64) (input [BITS-1:0] in, output [BITS-1:0] out);
    genvar i;
    for (i = 0; i < BITS; i = i + 4) begin : nibbles
        sbox4 #(TABLE) sbox (in[i +: 4], out[i +: 4]);
    end
endmodule
